package complete_test

import (
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/inventory"
)

// Each archive has a service.yaml, and an inventory.yaml unless there is no inventory.
func TestInventory(t *testing.T) {
	golden.Run(t, "testdata/inventory/*.txtar", func(t *testing.T, archive *txtar.Archive) string {
		t.Helper()
		var options complete.Options
		if slices.ContainsFunc(archive.Files, func(f txtar.File) bool { return f.Name == "inventory.yaml" }) {
			options.Inventory = completetest.Inventory(t, archive.Files)
		}
		model, _, diagnostics := completetest.Complete(t, archive.Files, options)
		var out printer
		for _, d := range diagnostics {
			out.diagnostic(d)
		}
		for _, node := range model.GetNodes() {
			if origin := node.GetOrigin(); origin != nil {
				out.linef("%s is a %s from outside: %q", node.GetId(), node.GetType(), origin.GetResource())
			}
		}
		out.model(model)
		return out.String()
	})
}

func TestSelectionsShareTheHostsInOneCall(t *testing.T) {
	template := parse(t, `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    a: { type: Compute, directives: [select], node_filter: { capabilities: [host: { properties: [num_cpus: { greater_or_equal: 1 }] }] } }
    b: { type: Compute, directives: [select], node_filter: { capabilities: [host: { properties: [num_cpus: { greater_or_equal: 4 }] }] } }
`)
	hosts, resolver := inventory.Restore(nil), &countingResolver{}
	hosts.Apply(hosts.PutHost("big", &modelv1.Machine{Cpus: 4}, nil))
	hosts.Apply(hosts.PutHost("small", &modelv1.Machine{Cpus: 1}, nil))
	model, diagnostics, err := complete.Complete(t.Context(), template, nil, resolver, complete.Options{Inventory: hosts.Snapshot()})
	var got []string
	for _, node := range model.GetNodes() {
		got = append(got, node.GetOrigin().GetResource())
	}
	if want := []string{"small", "big"}; !slices.Equal(got, want) || resolver.calls != 1 {
		t.Errorf("got %q in %d calls, want %q in one: %v %v", got, resolver.calls, want, err, diagnostics)
	}
}
