package topology_test

import (
	"slices"
	"testing"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func definitions(descriptions map[string]string) map[string]*modelv1.Definition {
	all := map[string]*modelv1.Definition{}
	for name, description := range descriptions {
		all[name] = &modelv1.Definition{Description: description}
	}
	return all
}

func testGraph() *topology.Graph {
	type names = map[string]string
	type values = map[string]*modelv1.Value
	return topology.New(&modelv1.Model{
		Types: &modelv1.Types{
			Node: map[string]*modelv1.Type{
				"Server": {Ancestors: []string{normative.Compute}},
				"App": {
					Properties:   definitions(names{"port": "property", "url": "property"}),
					Attributes:   definitions(names{"url": "attribute"}),
					Capabilities: map[string]*modelv1.CapabilityDefinition{"web": {Properties: definitions(names{"port": "capability"})}},
				},
			},
			Relationship: map[string]*modelv1.Type{
				"RunsOn": {Ancestors: []string{normative.HostedOn}, Attributes: definitions(names{"slot": "relationship"})},
			},
		},
		Nodes: []*modelv1.Node{
			{
				Id: "app_0", Template: "app", Type: "App",
				Properties:   values{"port": value.Int(1), "url": value.Int(2)},
				Attributes:   values{"url": value.Int(3)},
				Capabilities: map[string]*modelv1.Capability{"web": {Properties: values{"port": value.Int(4)}}},
				Interfaces: map[string]*modelv1.Interface{"my.Admin": {Operations: map[string]*modelv1.Operation{
					"back.up": {Outputs: definitions(names{"url": "output"})},
				}}},
			},
			{Id: "other_0", Template: "other", Type: "App"},
			{Id: "server_0", Template: "server", Type: "Server"},
		},
		Relationships: []*modelv1.Relationship{
			{Id: "app_0.dependency.0", Type: "tosca.relationships.DependsOn", Source: "app_0", Target: "other_0"},
			{Id: "app_0.host.0", Type: "RunsOn", Source: "app_0", Target: "server_0", Attributes: values{"slot": value.Int(5)}},
		},
	})
}

func TestEdges(t *testing.T) {
	g := testGraph()
	server, hosting := g.Node("server_0"), g.Relationship("app_0.host.0")
	if g.Host("app_0") != server || g.Host("server_0") != nil || g.Host("absent") != nil {
		t.Error("only app_0 should have a host, and that server_0")
	}
	if !g.Is(server, normative.Compute) || g.Is(g.Node("app_0"), normative.Compute) {
		t.Error("only server_0 should be a Compute")
	}
	if !slices.Equal(g.Instances("server"), []*modelv1.Node{server}) {
		t.Errorf("the instances of server are %v", g.Instances("server"))
	}
	if !slices.Equal(g.Outgoing("app_0"), g.Model().GetRelationships()) || !slices.Equal(g.Incoming("server_0"), []*modelv1.Relationship{hosting}) {
		t.Errorf("got outgoing %v and incoming %v", g.Outgoing("app_0"), g.Incoming("server_0"))
	}
}

func TestReferences(t *testing.T) {
	g := testGraph()
	for _, test := range []struct {
		reference  *modelv1.Reference
		definition string
		initial    int64
	}{
		{&modelv1.Reference{Owner: "app_0", Name: "port"}, "property", 1},
		{&modelv1.Reference{Owner: "app_0", Name: "url"}, "attribute", 3},
		{&modelv1.Reference{Owner: "app_0", Capability: "web", Name: "port"}, "capability", 4},
		{&modelv1.Reference{Owner: "app_0", Operation: "my.Admin.back.up", Name: "url"}, "output", 0},
		{&modelv1.Reference{Owner: "app_0.host.0", Name: "slot"}, "relationship", 5},
		{&modelv1.Reference{Owner: "absent", Name: "port"}, "", 0},
	} {
		definition, initial := g.Definition(test.reference).GetDescription(), g.Initial(test.reference).GetInteger()
		if definition != test.definition || initial != test.initial {
			t.Errorf("%v: got %q and %d, want %q and %d", test.reference, definition, initial, test.definition, test.initial)
		}
	}
}
