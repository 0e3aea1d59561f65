package gather_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fetch"
	"github.com/tutti-tosca/tutti/pkg/gather"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// world has a template in app, profiles in catalog, and a server for www that wants a login.
const world = `
-- app/main.yaml --
VERSION
repositories:
  web: SERVER/lib
imports:
  - profile: org.example:1
  - by-name.yaml
  - SERVER/moved
  - { url: b.yaml, repository: web }
service_template:
  node_templates: { p: { type: P }, n: { type: N }, a: { type: A }, b: { type: B } }
-- catalog/example/profile.yaml --
VERSION
profile: org.example:1
imports: [/example/types.yaml, profile: "org.oasis-open.simple:2.0"]
-- catalog/example/types.yaml --
VERSION
imports: [profile: "org.oasis-open.simple:2.0"]
node_types:
  P: { derived_from: Root, interfaces: { Standard: { operations: { create: scripts/create.sh } } } }
-- catalog/example/scripts/create.sh --
true
-- catalog/by-name.yaml --
VERSION
node_types: { N: {} }
-- catalog/unused.yaml --
VERSION
-- www/lib/a.yaml --
VERSION
imports: [b.yaml]
node_types: { A: { derived_from: B } }
-- www/lib/b.yaml --
VERSION
node_types: { B: {} }
-- delegating/TOSCA.meta --
CSAR-Version: 2.0
Created-By: Ann
Entry-Definitions: main.yaml
-- delegating/main.yaml --
VERSION
repositories: { web: SERVER/lib }
imports: [profile: "org.example:1", profile: "org.oasis-open.simple:2.0"]
service_template:
  node_templates:
    p: { type: P, artifacts: { a: { type: File, file: "https://example.com/a", processor: { template: master.yaml, node: a } } } }
-- delegating/master.yaml --
VERSION
imports: [by-name.yaml, /web.yaml]
service_template:
  node_templates: { n: { type: N }, a: { type: A } }
-- delegating/web.yaml --
VERSION
imports: [SERVER/moved]
-- overlap/main.yaml --
VERSION
imports: [../catalog/example/profile.yaml, profile: "org.example:1", "file://FOLDER/catalog/by-name.yaml"]
service_template:
  node_templates: { p: { type: P }, n: { type: N } }
`

func setUp(t *testing.T) (folder, address string) {
	t.Helper()
	folder = t.TempDir()
	files := http.FileServer(http.Dir(filepath.Join(folder, "www")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != "hunter2":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/lib/a.yaml", http.StatusMovedPermanently)
		default:
			files.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	text := strings.NewReplacer("VERSION", "tosca_definitions_version: tosca_2_0", "FOLDER", folder,
		"SERVER", strings.Replace(server.URL, "//", "//ann:hunter2@", 1)).Replace(world)
	if err := txtar.Write(txtar.Parse([]byte(text)), folder); err != nil {
		t.Fatal(err)
	}
	return folder, server.URL
}

func parse(t *testing.T, folder, name string) (*source.Source, gather.Result) {
	t.Helper()
	opened, err := source.Open(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { opened.Close() })
	return opened, gather.Parse(t.Context(), opened, gather.Outside{ProfilePath: []string{filepath.Join(folder, "catalog")}, Client: fetch.New("")})
}

func TestThePackageIsEnough(t *testing.T) {
	folder, _ := setUp(t)
	for _, name := range []string{"app", "app/main.yaml", "overlap/main.yaml", "delegating", "delegating/main.yaml"} {
		t.Run(name, func(t *testing.T) {
			opened, here := parse(t, folder, name)
			if here.Template == nil {
				t.Fatal(here.Diagnostics)
			}
			pkg, err := opened.Package(source.Contents{Definitions: here.Definitions, Artifacts: here.Artifacts}, &diag.List{})
			if err != nil {
				t.Fatal(err)
			}
			if err := source.Check(pkg); err != nil {
				t.Fatal(err)
			}
			there := parser.Parse(source.FS(source.Definitions(pkg)), pkg.GetEntry(), parser.Options{})
			if diff := cmp.Diff(here.Template, there.Template, protocmp.Transform()); diff != "" {
				t.Errorf("-here +there:\n%s%v", diff, there.Diagnostics)
			}
			packed := map[string]*modelv1.File{}
			for _, file := range pkg.GetFiles() {
				packed[filepath.Base(file.GetPath())] = file
				if strings.HasPrefix(file.GetPath(), "tutti-imports/") && strings.Contains(string(file.GetContent()), "hunter2") {
					t.Errorf("%s has the password", file.GetPath())
				}
			}
			if packed["create.sh"].GetPath() != here.Artifacts[0] || packed["unused.yaml"] != nil {
				t.Errorf("the package has %s", prototext.Format(pkg))
			}
			if url := here.Template.GetRepositories()["web"].GetUrl(); strings.Contains(url, "hunter2") {
				t.Errorf("the repository's URL is %s", url)
			}
		})
	}
}

func TestOrigins(t *testing.T) {
	folder, address := setUp(t)
	for _, name := range []string{"www/lib/b.yaml", "catalog/by-name.yaml"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("tosca_definitions_version: none\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	opened, result := parse(t, folder, "app")
	diagnostics := diag.Grade(result.Diagnostics, false)
	diag.AddSourceLines(diagnostics, opened.Files)
	var got []string
	for _, d := range diagnostics {
		got = append(got, result.Origin(d.GetRange().GetFile())+" "+d.GetSourceLine())
	}
	want := []string{
		address + "/lib/b.yaml tosca_definitions_version: none",
		filepath.Join(folder, "catalog", "by-name.yaml") + " tosca_definitions_version: none",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
