package complete_test

import (
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/golden"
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
