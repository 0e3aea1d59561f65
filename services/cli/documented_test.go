package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDocumentedModelIsWhatCompilePrints(t *testing.T) {
	page, err := os.ReadFile("../../docs/model.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(blocks) != 3 {
		t.Fatalf("found %d blocks of YAML, want the template, its model and its normalized form", len(blocks))
	}
	template, model, normalized := blocks[0][1], blocks[1][1], blocks[2][1]
	path := filepath.Join(t.TempDir(), "service.yaml")
	if err := os.WriteFile(path, []byte(template), 0o600); err != nil {
		t.Fatal(err)
	}
	_, types, _ := strings.Cut(model, "\ntypes:\n")
	for flag, want := range map[string]string{"--normalized=false": model, "--normalized": normalized + "types:\n" + types} {
		got, err := exec.Command("tutti", "compile", path, flag).CombinedOutput()
		if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
			t.Errorf("%s: %v; -documented +printed:\n%s", flag, err, diff)
		}
	}
}
