package complete_test

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// TestGolden completes the service.yaml of each archive, with the inputs in its
// inputs.yaml and the KEY=VALUE lines of its texts. The last file is the result.
func TestGolden(t *testing.T) {
	golden.Run(t, "testdata/*.txtar", completeArchive)
}

func completeArchive(t *testing.T, archive *txtar.Archive) string {
	t.Helper()
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	inputs := &modelv1.Inputs{Values: map[string]*modelv1.Value{}, Texts: map[string]string{}}
	for _, entry := range yamlfile.ReadValue("inputs.yaml", []byte(files["inputs.yaml"]), &diag.List{}).GetMap().GetEntries() {
		inputs.Values[entry.GetKey().GetText()] = entry.GetValue()
	}
	for line := range strings.Lines(files["texts"]) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), "=")
		inputs.Texts[name] = text
	}

	template := parse(t, files["service.yaml"])
	before := proto.Clone(template)
	resolver := &countingResolver{}
	model, diagnostics, err := complete.Complete(t.Context(), template, inputs, resolver, complete.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !proto.Equal(template, before) {
		t.Error("the template was changed")
	}
	var out printer
	for _, d := range diagnostics {
		out.diagnostic(d)
	}
	if model != nil {
		out.model(model)
		out.linef("calls to the resolver: %d", resolver.calls)
	}
	return out.String()
}
