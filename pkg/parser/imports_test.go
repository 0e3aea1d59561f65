package parser_test

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
)

// parseArchive reads a txtar from its first file. In it, V2 and V1 stand for version lines.
func parseArchive(archive string, options parser.Options) parser.Result {
	archive = strings.NewReplacer("V2", "tosca_definitions_version: tosca_2_0", "V1", "tosca_definitions_version: tosca_simple_yaml_1_3").Replace(archive)
	input := txtar.Parse([]byte(archive))
	return parser.Parse(golden.FS(input), input.Files[0].Name, options)
}

func TestFullNames(t *testing.T) {
	for name, test := range map[string]struct {
		archive string
		want    []string
	}{
		"the Simple profile is built in, whatever else has its name": {`
-- main.yaml --
V2
imports: [profile: "org.oasis-open.simple:2.0", {profile: "org.oasis-open.tosca.simple:2.0", namespace: s}]
interface_types: {Mine: {derived_from: Lifecycle.Standard}}
service_template:
  node_templates:
    a: {type: Compute, interfaces: {Standard: {operations: {modify: change.sh}}}}
    b: {type: "s:Storage.BlockStorage"}
-- other.yaml --
V2
profile: org.oasis-open.simple:2.0
node_types: {Compute: {}}
`, []string{"tosca.nodes.Compute", "tosca.nodes.Storage.BlockStorage"}},
		"a profile names its types, through any prefixes": {`
-- main.yaml --
V2
imports: [{url: lib/mine.yaml, namespace: my}, {profile: "org.base:1", namespace: other}]
service_template: {node_templates: {a: {type: "my:b:Pod"}, b: {type: "other:Pod"}, c: {type: "my:Own"}}}
-- lib/mine.yaml --
V2
imports: [{profile: "org.base:1", namespace: b}]
node_types: {Own: {}}
-- deep/in/org.base --
V2
imports: [pods.yaml, more.yaml]
profile: "org.base:1" # A comment.
-- deep/in/more.yaml --
V2
profile: org.base:1
-- deep/in/pods.yaml --
V2
node_types: {Pod: {}}
`, []string{"Pod@org.base:1", "Pod@org.base:1", "Own"}},
		"neither of two rivals has the plain name": {`
-- in/main.yaml --
V2
imports: [{url: "file:a%20b.yaml", namespace: a}, {url: /c.yaml, namespace: c}]
service_template: {node_templates: {a: {type: "a:T"}, c: {type: "c:T"}}}
-- in/a b.yaml --
V2
node_types: {T: {}}
-- c.yaml --
V2
node_types: {T: {}}
`, []string{"T@a b.yaml", "T@../c.yaml"}},
		"a file hides what it imports, whichever is imported first": {`
-- main.yaml --
V2
imports: [inner.yaml, outer.yaml]
service_template: {node_templates: {a: {type: T, properties: {outer: 1}}}}
-- inner.yaml --
V2
node_types: {T: {}}
-- outer.yaml --
V2
imports: [inner.yaml]
node_types: {T: {properties: {outer: {type: integer}}}}
`, []string{"T"}},
		"a repository that an import defines": {`
-- main.yaml --
V2
imports: [{url: t.yaml, repository: "r:store"}, {url: lib/r.yaml, namespace: r}]
service_template: {node_templates: {a: {type: T}}}
-- lib/r.yaml --
V2
repositories: {store: "file:store/"}
-- lib/store/t.yaml --
V2
node_types: {T: {}}
`, []string{"T"}},
		"a URL is found by name, and by its folders among several": {`
-- main.yaml --
V1
imports: ["https://example.test/v2/t.yaml", tosca_simple_yaml_1_3]
topology_template: {node_templates: {a: {type: T}}}
-- v1/t.yaml --
V1
-- v2/t.yaml --
V1
namespace: urn:two
node_types: {T: {}}
`, []string{"T@urn:two"}},
		"a template's own type replaces a non-normative one": {`
-- main.yaml --
V1
node_types: {tosca.nodes.DBMS.MySQL: {derived_from: DBMS}}
topology_template: {node_templates: {a: {type: DBMS.MySQL}, b: {type: WebServer.Apache}}}
`, []string{"tosca.nodes.DBMS.MySQL", "tosca.nodes.WebServer.Apache"}},
	} {
		t.Run(name, func(t *testing.T) {
			result := parseArchive(test.archive, parser.Options{})
			var got []string
			for _, node := range result.Template.GetNodes() {
				got = append(got, node.GetType())
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("-want +got:\n%s%v", diff, result.Diagnostics)
			}
		})
	}
}

func TestFetchedFiles(t *testing.T) {
	for name, test := range map[string]struct{ imports, want string }{
		"a file: URL":        {`["file:///local.yaml"]`, "2:11-2:31: error[unreadable-file]: a fetched file cannot name a local one"},
		"a relative one":     {`["file:local.yaml"]`, "2:11-2:28: error[unreadable-file]: a fetched file cannot name a local one"},
		"a local repository": {`[{file: local.yaml, repository: here}]`, "2:18-2:28: error[unreadable-file]: a fetched file cannot name a local one"},
		"a path":             {`[../../local.yaml]`, "2:11-2:27: error[fetch-failed]: cannot fetch https://example.test/local.yaml: absent"},
		"a stale copy":       {`[stale.yaml]`, "2:11-2:21: warning[stale-import]: cannot fetch https://example.test/stale.yaml, so an earlier copy is read: down"},
	} {
		t.Run(name, func(t *testing.T) {
			result := parseArchive(`
-- main.yaml --
V1
repositories: {here: .}
imports: ["https://ann:hunter2@example.test/remote.yaml"]
-- local.yaml --
V1
`, parser.Options{Fetch: func(address *url.URL) (*namespace.Fetched, error) {
				switch address.Path {
				case "/remote.yaml":
					return &namespace.Fetched{URL: address, Content: []byte(header + "imports: " + test.imports)}, nil
				case "/stale.yaml":
					return &namespace.Fetched{URL: address, Content: []byte(header), Stale: errors.New("down")}, nil
				}
				return nil, errors.New("absent")
			}})
			if got := describe(result); len(result.Diagnostics) != 1 || !strings.Contains(got, "/remote.yaml:"+test.want+"\n") {
				t.Errorf("got\n%swant %s", got, test.want)
			}
		})
	}
}
