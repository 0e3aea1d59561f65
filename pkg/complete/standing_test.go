package complete_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const storeTypes = `tosca_definitions_version: tosca_2_0
capability_types:
  Space: { properties: { places: { type: integer, default: 9 } } }
relationship_types:
  Uses: {}
node_types:
  Store:
    properties: { size: { type: integer, default: 1 } }
    attributes: { role: { type: string } }
    capabilities: { space: Space }
  App:
    requirements:
      - store: { capability: Space, node: Store, relationship: Uses }
`

// topologyOf returns a template with one node template for each line.
func topologyOf(nodes ...string) string {
	return storeTypes + "service_template:\n  node_templates:\n    " + strings.Join(nodes, "\n    ") + "\n"
}

func app(assignment string) string {
	return "app: { type: App, requirements: [{ store: " + assignment + " }] }"
}

func completed(t *testing.T, template string, options complete.Options, more ...txtar.File) *modelv1.Model {
	t.Helper()
	model, _, diagnostics := completetest.Complete(t, append(more, txtar.File{Name: "service.yaml", Data: []byte(template)}), options)
	if model == nil {
		t.Fatalf("completing: %v", diagnostics)
	}
	return model
}

func wantPairs(t *testing.T, model *modelv1.Model, want string) {
	t.Helper()
	var pairs []string
	for _, r := range model.GetRelationships() {
		pairs = append(pairs, r.GetSource()+">"+r.GetTarget())
	}
	if got := strings.Join(pairs, " "); got != want {
		t.Errorf("the pairs are %q, want %q", got, want)
	}
}

func TestBindingsAreKeptWhileValid(t *testing.T) {
	const (
		a, b, c = "a: { type: Store }", "b: { type: Store }", "c: { type: Store }"
		small   = "{ node_filter: { $less_than: [{ $get_property: [SELF, TARGET, size] }, 5] } }"
		takes   = "{ allocation: { places: %d } }"
	)
	for name, test := range map[string]struct {
		before, after []string
		want          string
	}{
		"a better one appears": {[]string{b, app("{}")}, []string{a, b, app("{}")}, "app_0>b_0"},
		"the target goes":      {[]string{b, app("{}")}, []string{c, app("{}")}, "app_0>c_0"},
		"the filter fails":     {[]string{b, app(small)}, []string{"b: { type: Store, properties: { size: 7 } }", c, app(small)}, "app_0>c_0"},
		"another is named":     {[]string{b, c, app("{}")}, []string{b, c, app("c")}, "app_0>c_0"},
		"there is no room": {
			[]string{b, app(fmt.Sprintf(takes, 9))},
			[]string{b, "c: { type: Store, capabilities: { space: { properties: { places: 20 } } } }", app(fmt.Sprintf(takes, 10))},
			"app_0>c_0",
		},
		"a newcomer comes first by name": {
			[]string{a, b, app(fmt.Sprintf(takes, 9))},
			[]string{a, b, app(fmt.Sprintf(takes, 9)), "ahead: { type: App, requirements: [{ store: { allocation: { places: 9 } } }] }"},
			"ahead_0>b_0 app_0>a_0",
		},
		"an earlier target of several goes": {
			[]string{b, c, "d: { type: Store }", app("{ count: 3 }")},
			[]string{a, c, "d: { type: Store }", app("{ count: 2 }")},
			"app_0>d_0 app_0>c_0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			standing := completed(t, topologyOf(test.before...), complete.Options{})
			again := completed(t, topologyOf(test.before...), complete.Options{Standing: standing})
			if diff := cmp.Diff(standing, again, protocmp.Transform()); diff != "" {
				t.Errorf("the same template gives another model:\n%s", diff)
			}
			wantPairs(t, completed(t, topologyOf(test.after...), complete.Options{Standing: standing}), test.want)
		})
	}
}

func TestScalingKeepsPairs(t *testing.T) {
	template := topologyOf(
		"store: { type: Store, count: 2, capabilities: { space: { properties: { places: 2 } } } }",
		"app: { type: App, count: 4, requirements: [{ store: { node: store, allocation: { places: 1 } } }] }")
	model := completed(t, template, complete.Options{})
	wantPairs(t, model, "app_0>store_0 app_1>store_0 app_2>store_1 app_3>store_1")
	model = completed(t, template, complete.Options{Standing: model, Counts: map[string]uint32{"store": 3, "app": 5}})
	wantPairs(t, model, "app_0>store_0 app_1>store_0 app_2>store_1 app_3>store_1 app_4>store_2")
	model = completed(t, template, complete.Options{Standing: model, Counts: map[string]uint32{"store": 1, "app": 2}})
	wantPairs(t, model, "app_0>store_0 app_1>store_0")
}

func TestALateChoiceStandsWhileItsFilterHolds(t *testing.T) {
	template := topologyOf("a: { type: Store }", "b: { type: Store }",
		app("{ runtime: true, node_filter: { $equal: [{ $get_attribute: [SELF, TARGET, role] }, primary] } }"))
	primary := func(ids ...string) (all []*modelv1.Assignment) {
		for _, id := range ids {
			all = append(all, &modelv1.Assignment{Target: &modelv1.Reference{Owner: id, Name: "role"}, Value: value.Text("primary")})
		}
		return all
	}
	standing := completed(t, template, complete.Options{Sequel: &modelv1.Sequel{
		Earlier: completed(t, template, complete.Options{}), Due: []string{"app_0.store.0"}, Attributes: primary("b_0"),
	}})
	wantPairs(t, standing, "app_0>b_0")
	kept := completed(t, template, complete.Options{Standing: standing, Attributes: primary("a_0", "b_0")})
	if diff := cmp.Diff(standing, kept, protocmp.Transform()); diff != "" {
		t.Errorf("a valid choice was not kept:\n%s", diff)
	}
	lapsed := completed(t, template, complete.Options{Standing: standing, Attributes: primary("a_0")})
	if wantPairs(t, lapsed, ""); lapsed.GetLate()[0].GetDecided() || len(lapsed.GetLate()[0].GetCandidates()) != 2 {
		t.Errorf("the requirement is not left for the run: %v", lapsed.GetLate())
	}
}

func TestSelectionsAreKept(t *testing.T) {
	stores := completetest.Inventory(t, []txtar.File{{Name: "inventory.yaml", Data: []byte(topologyOf("a: { type: Store }", "b: { type: Store }", "c: { type: Store }"))}})
	offering := func(indexes ...int) complete.Options {
		some := inventory.Restore(stores).Snapshot()
		some.Resources = nil
		for _, i := range indexes {
			some.Resources = append(some.Resources, stores.GetResources()[i])
		}
		return complete.Options{Inventory: some}
	}
	for name, test := range map[string]struct {
		directives    string
		before, after complete.Options
		want          []string
	}{
		"a better one appears": {"[select]", offering(1, 2), offering(0, 1, 2), []string{"b", "c"}},
		"one of them goes":     {"[select]", offering(0, 1), offering(1, 2), []string{"c", "b"}},
		"one was created":      {"[select, create]", offering(1), offering(0, 1), []string{"b", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			template := topologyOf("store: { type: Store, count: 2, directives: " + test.directives + " }")
			test.after.Standing = completed(t, template, test.before)
			var got []string
			for _, node := range completed(t, template, test.after).GetNodes() {
				got = append(got, node.GetOrigin().GetResource())
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("the nodes stand for %q, want %q", got, test.want)
			}
		})
	}
}

func TestSubstitutesAreKeptAndScaled(t *testing.T) {
	substitute := func(name string) txtar.File {
		return txtar.File{Name: name, Data: []byte(`tosca_definitions_version: tosca_2_0
imports: [types.yaml]
service_template:
  substitution_mappings: { node_type: Store, capabilities: { space: [shard, space] } }
  node_templates:
    shard: { type: Store, count: 2 }
`)}
	}
	files := []txtar.File{{Name: "types.yaml", Data: []byte(storeTypes)}, substitute("a.yaml"), substitute("b.yaml")}
	const template = `tosca_definitions_version: tosca_2_0
imports: [types.yaml, %s]
service_template:
  node_templates:
    store: { type: Store, directives: [substitute] }
    app: { type: App, count: 3, requirements: [{ store: store }] }
`
	standing := completed(t, fmt.Sprintf(template, "b.yaml"), complete.Options{}, files...)
	model := completed(t, fmt.Sprintf(template, "a.yaml, b.yaml"), complete.Options{Standing: standing, Counts: map[string]uint32{"store_0/shard": 3}}, files...)
	wantPairs(t, model, "app_0>store_0_shard_0 app_1>store_0_shard_1 app_2>store_0_shard_0")
	sequel := completed(t, fmt.Sprintf(template, "a.yaml, b.yaml"), complete.Options{Sequel: &modelv1.Sequel{Earlier: model}, Counts: map[string]uint32{"store_0/shard": 3}}, files...)
	if diff := cmp.Diff(model, sequel, protocmp.Transform()); diff != "" {
		t.Errorf("completing again during the run changes the choices:\n%s", diff)
	}
	if got := model.GetNodes()[3].GetSubstitute(); got.GetTemplate() != "b.yaml" || len(got.GetNodes()) != 3 {
		t.Errorf("the substitute is %v, want b.yaml with three nodes", got)
	}
}

func TestANewComputeStaysWhenAHostAppears(t *testing.T) {
	const template = `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    web:
      type: tosca.nodes.WebServer
      requirements: [{ host: { node_filter: { capabilities: [{ host: { properties: [{ num_cpus: { greater_or_equal: 1 } }] } }] } } }]
`
	hosts := inventory.Restore(nil)
	standing := completed(t, template, complete.Options{Inventory: hosts.Snapshot(), NewComputes: true})
	hosts.Apply(hosts.PutHost("h", &modelv1.Machine{Cpus: 4}, nil))
	wantPairs(t, completed(t, template, complete.Options{Inventory: hosts.Snapshot(), NewComputes: true}), "web_0>h_r1")
	wantPairs(t, completed(t, template, complete.Options{Inventory: hosts.Snapshot(), NewComputes: true, Standing: standing}), "web_0>web_host_0")
}

func TestCountsStayWithinTheirBounds(t *testing.T) {
	const template = `tosca_definitions_version: tosca_simple_yaml_1_3
policy_types:
  Bounds:
    derived_from: tosca.policies.Scaling
    properties: { min_instances: { type: integer }, max_instances: { type: integer } }
topology_template:
  node_templates:
    plain: { type: tosca.nodes.Root }
    machine: { type: tosca.nodes.Compute }
    pool: { type: tosca.nodes.Compute, capabilities: { scalable: { properties: { min_instances: 2, max_instances: 5 } } } }
    guest: { type: tosca.nodes.SoftwareComponent, requirements: [{ host: pool }] }
    site: { type: tosca.nodes.Root, occurrences: [0, 3] }
    ruled: { type: tosca.nodes.Compute }
  policies:
    - bounds: { type: Bounds, targets: [ruled], properties: { min_instances: 1, max_instances: 4 } }
`
	for _, test := range []struct {
		node    string
		count   uint32
		refusal string
	}{
		{"plain", 1, ""},
		{"plain", 2, "declares no room"},
		{"plain", 0, "declares no room"},
		{"machine", 2, "set max_instances"},
		{"pool", 5, ""},
		{"pool", 6, "its max_instances is 5"},
		{"pool", 1, "its min_instances is 2"},
		{"guest", 3, `scale "pool"`},
		{"site", 0, ""},
		{"site", 3, ""},
		{"site", 4, "occurrences is 3"},
		{"ruled", 4, ""},
		{"ruled", 5, `policy "bounds" is 4`},
		{"poll", 3, `"pool"`},
	} {
		t.Run(fmt.Sprint(test.node, test.count), func(t *testing.T) {
			options := complete.Options{Counts: map[string]uint32{test.node: test.count}}
			model, _, diagnostics := completetest.Complete(t, []txtar.File{{Name: "service.yaml", Data: []byte(template)}}, options)
			if test.refusal != "" {
				if model != nil || len(diagnostics) != 1 || !strings.Contains(diagnostics[0].GetMessage()+diagnostics[0].GetHint(), test.refusal) {
					t.Errorf("got %v, want one error with %q", diagnostics, test.refusal)
				}
				return
			}
			instances := slices.DeleteFunc(model.GetNodes(), func(node *modelv1.Node) bool { return node.GetTemplate() != test.node })
			if model == nil || len(instances) != int(test.count) {
				t.Errorf("got %d instances, and %v", len(instances), diagnostics)
			}
		})
	}
}
