package gather_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/gather"
	"github.com/tutti-tosca/tutti/pkg/source"
)

func TestATemplateIsNotOfAPackageThatWasSavedSince(t *testing.T) {
	const template = "tosca_definitions_version: tosca_simple_yaml_1_3\n"
	file := filepath.Join(t.TempDir(), "service.yaml")
	save := func(text string) {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save(template)
	opened, err := source.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	result := gather.Parse(t.Context(), opened, gather.Outside{})
	for text, want := range map[string]bool{template: true, template + "description: more\n": false} {
		save(text)
		pkg, err := opened.Package(source.Contents{Definitions: result.Definitions}, &diag.List{})
		if got := result.IsOf(pkg); err != nil || got != want {
			t.Errorf("for %q, got %v (%v)", text, got, err)
		}
	}
}
