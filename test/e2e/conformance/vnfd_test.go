//go:build e2e

package conformance_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/test/harness"
)

const etsiTypes = "corpus/nfv/etsi-sol001-2.6.1"

// vnfdEntries returns the top file of each published VNF descriptor, by its package's name.
func vnfdEntries(t *testing.T) map[string]string {
	t.Helper()
	list := harness.Shared(t, "corpus/nfv/entries.txt")
	entries := map[string]string{}
	for entry := range strings.FieldsSeq(harness.Read(t, list)) {
		entries[strings.Split(entry, "/")[1]] = filepath.Join(filepath.Dir(list), entry)
	}
	return entries
}

func TestPublishedVNFDs(t *testing.T) {
	// The page says what is wrong with each.
	defects := map[string]string{
		"free5gc--cnf_on_vm--no_affinity--sample_free5gc_cnf_package": "200:invalid-syntax",
		"free5gc--vnf--sample_free5gc_vnf_package":                    "42:unknown-node",
		"practical_vnf_package":                                       "38:unknown-requirement",
		"sample_vnf_package_csar_in_meta_and_manifest":                "24:validation-failed",
	}
	s, entries := offline(t), vnfdEntries(t)
	page := harness.Read(t, harness.Path(t, "docs/vnf-descriptors.md"))
	refused := map[string]string{}
	for name, entry := range entries {
		if got := validate(s, entry, harness.Shared(t, etsiTypes)); !got.Valid {
			refused[name] = got.errors()
			if slices.Contains(strings.Fields(got.errors()), defects[name]) {
				refused[name] = defects[name]
			}
			if !strings.Contains(page, "| `"+name+"` |") {
				t.Errorf("docs/vnf-descriptors.md does not say why %s is refused", name)
			}
		}
	}
	if diff := cmp.Diff(defects, refused); diff != "" {
		t.Errorf("the refusals have changed (-want +got):\n%s", diff)
	}
	if score := fmt.Sprintf("%d of %d", len(entries)-len(refused), len(entries)); !strings.Contains(page, score) {
		t.Errorf("docs/vnf-descriptors.md must give the score, %s", score)
	}
}

func TestWhatVNFDsLeaveOutCompilesButIsNotStrict(t *testing.T) {
	s, entries := offline(t), vnfdEntries(t)
	for _, name := range []string{"test_cnf_scale", "sol_v2_common--basic_lcms_min"} {
		s.Tutti("compile", entries[name], "--profile-path", harness.Shared(t, etsiTypes), "--input", "selected_flavour=simple").Exits(0)
		var v verdict
		result := s.Tutti("validate", entries[name], "--strict", "--profile-path", harness.Shared(t, etsiTypes), "--format", "json")
		result.Exits(1)
		result.Decode(&v)
		if !strings.Contains(v.errors(), ":missing-property") {
			t.Errorf("%s: the errors are %s", name, v.errors())
		}
	}
}
