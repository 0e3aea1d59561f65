package completetest

import (
	"slices"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// Inventory registers the nodes of the file inventory.yaml. One with the attribute
// private_address has that as its host.
func Inventory(t T, files []txtar.File) *inventoryv1.Inventory {
	t.Helper()
	files = slices.DeleteFunc(slices.Clone(files), func(f txtar.File) bool { return f.Name == "service.yaml" })
	files[slices.IndexFunc(files, func(f txtar.File) bool { return f.Name == "inventory.yaml" })].Name = "service.yaml"
	model, _, diagnostics := Complete(t, files, complete.Options{Existing: true})
	if model == nil {
		t.Fatalf("completing the inventory: %v", diagnostics)
	}
	state := inventory.Restore(nil)
	change, _, err := state.Register(inventory.Source{
		Model: model, Read: topology.New(model).Initial,
		Host: func(node *modelv1.Node) string { return node.GetAttributes()["private_address"].GetText() },
	})
	if err != nil {
		t.Fatalf("registering: %v", err)
	}
	state.Apply(change)
	return state.Snapshot()
}
