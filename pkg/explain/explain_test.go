package explain_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/explain"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
)

// TestOrigins prints where each node of a service.yaml came from, given an inventory.yaml.
func TestOrigins(t *testing.T) {
	golden.Run(t, "testdata/*.txtar", func(t *testing.T, archive *txtar.Archive) string {
		t.Helper()
		options := complete.Options{Inventory: completetest.Inventory(t, archive.Files)}
		model, _, diagnostics := completetest.Complete(t, archive.Files, options)
		if model == nil {
			t.Fatal(diagnostics)
		}
		first := origins(t, model)
		options.Standing = model
		if changed, _, _ := completetest.Complete(t, archive.Files, options); origins(t, changed) != first {
			t.Errorf("a change gives other reasons:\n%s", origins(t, changed))
		}
		options.Sequel = &modelv1.Sequel{Earlier: model}
		if revised, _, _ := completetest.Complete(t, archive.Files, options); origins(t, revised) != first {
			t.Errorf("completing during the run gives other reasons:\n%s", origins(t, revised))
		}
		return first
	})
}

func origins(t *testing.T, model *modelv1.Model) string {
	t.Helper()
	var out strings.Builder
	for _, node := range model.GetNodes() {
		explained, err := explain.Node(model, nil, node.GetId())
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&out, "%s\n  %s\n", node.GetId(), strings.Join(explained[0].GetOrigin(), "\n  "))
	}
	return out.String()
}
