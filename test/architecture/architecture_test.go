// Package architecture_test keeps the import graph as docs/architecture.md draws it.
package architecture_test

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

const module = "github.com/tutti-tosca/tutti/"

var (
	grpc = []string{"google.golang.org/grpc", "github.com/grpc-ecosystem"}
	nats = []string{"github.com/nats-io"}
)

func TestLogicKnowsNoTransport(t *testing.T) {
	imports := load(t)
	for _, tree := range []string{
		"pkg/diag", "pkg/value", "pkg/schema", "pkg/function", "pkg/yamlfile", "pkg/normative", "pkg/parser",
		"pkg/source", "pkg/gather", "pkg/fetch", "pkg/tutti", "pkg/explain", "pkg/diagram",
		"pkg/export", "pkg/topology", "pkg/query", "pkg/complete", "pkg/resolve", "pkg/plan", "pkg/engine", "pkg/inventory",
		"pkg/change",
	} {
		imports.forbid(t, tree, slices.Concat(grpc, nats)...)
	}
}

func TestParserFetchesNothing(t *testing.T) {
	imports := load(t)
	imports.forbid(t, "pkg/parser", "net/http")
	imports.forbid(t, "services/parser", "pkg/fetch")
}

func TestServersNeitherFetchNorRunWhatATemplateNames(t *testing.T) {
	imports := load(t)
	servers := []string{"orchestrator", "processor", "resolver", "parser"}
	for _, server := range servers {
		imports.forbid(t, "services/"+server, "pkg/runner", "pkg/keeper")
	}
	// The one way to an engine is an account that an admin of every project has added.
	delete(imports, "pkg/provider/docker")
	// Only a VNF package's imports are fetched, from the hosts that the operator has listed.
	delete(imports, "pkg/vnfpkg")
	for _, server := range servers {
		imports.forbid(t, "services/"+server, "pkg/docker", "pkg/fetch", "pkg/gather")
	}
}

func TestLogicKnowsNoService(t *testing.T) {
	load(t).forbid(t, "pkg", "services")
}

func TestOnlyTheCLIImportsAnotherService(t *testing.T) {
	imports := load(t)
	services := imports.services()
	if len(services) < 6 {
		t.Fatalf("found only the services %q", services)
	}
	for i, service := range services {
		if service != "services/cli" {
			imports.forbid(t, service, slices.Concat(services[:i], services[i+1:])...)
		}
	}
}

func TestAgentLinksNeitherNATSNorTheParser(t *testing.T) {
	load(t).forbid(t, "services/agent/cmd/tutti-agent", append([]string{"pkg/parser"}, nats...)...)
}

func TestAgentLinksNoJSONAPI(t *testing.T) {
	load(t).forbid(t, "services/agent/cmd/tutti-agent", "pkg/jsonapi", "pkg/gen/gateway")
}

func TestAgentLinksNoCloud(t *testing.T) {
	load(t).forbid(t, "services/agent/cmd/tutti-agent",
		"github.com/Azure", "github.com/AzureAD", "pkg/provider/azure", "pkg/provider/cloudstack", "pkg/provider/kinds")
}

// graph maps each package to its direct imports, tests aside. Tutti's own
// packages are named from the repository's root.
type graph map[string][]string

func load(t *testing.T) graph {
	t.Helper()
	list := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir, list.Stderr = harness.Path(t, "."), t.Output()
	out, err := list.Output()
	harness.Check(t, err)
	imports := graph{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		fields := strings.Fields(line)
		imports[fields[0]] = fields[1:]
		// go test caches a result until a file that the test itself looked at changes.
		if within(fields[0], "pkg", "services") {
			_, err := os.ReadDir(harness.Path(t, fields[0]))
			harness.Check(t, err)
		}
	}
	return imports
}

func (g graph) services() []string {
	services := map[string]bool{}
	for name := range g {
		if rest, ok := strings.CutPrefix(name, "services/"); ok {
			service, _, _ := strings.Cut(rest, "/")
			services["services/"+service] = true
		}
	}
	return slices.Sorted(maps.Keys(services))
}

// forbid fails with the chain of imports if any package of a tree depends,
// however indirectly, on a forbidden tree.
func (g graph) forbid(t *testing.T, tree string, forbidden ...string) {
	t.Helper()
	var queue []string
	chains := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(g)) {
		if within(name, tree) {
			queue, chains[name] = append(queue, name), name
		}
	}
	if len(queue) == 0 {
		t.Errorf("there is no package under %s", tree)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, next := range g[queue[0]] {
			chain := chains[queue[0]] + " → " + next
			if within(next, forbidden...) {
				t.Errorf("forbidden dependency: %s", chain)
			} else if chains[next] == "" {
				queue, chains[next] = append(queue, next), chain
			}
		}
	}
}

func within(name string, trees ...string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return strings.HasPrefix(name+"/", tree+"/") })
}
