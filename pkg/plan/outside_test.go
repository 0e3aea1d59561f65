package plan_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/golden"
)

// These archives also have an inventory.yaml.
func TestNodesFromOutside(t *testing.T) {
	golden.Run(t, "testdata/inventory/*.txtar", func(t *testing.T, input *txtar.Archive) string {
		t.Helper()
		model, pkg, diagnostics := completetest.Complete(t, input.Files, complete.Options{Inventory: completetest.Inventory(t, input.Files)})
		if model == nil {
			t.Fatal(diagnostics)
		}
		return describe(t, model, pkg, string(input.Comment))
	})
}
