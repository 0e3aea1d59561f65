//go:build e2e

package conformance_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/gather"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/vnfd"
	"github.com/tutti-tosca/tutti/services/parser"
	"github.com/tutti-tosca/tutti/services/processor"
	"github.com/tutti-tosca/tutti/services/resolver"
	"github.com/tutti-tosca/tutti/test/harness"
)

// machines is a number of instances for each VDU.
type machines map[string]int

// TestInstantiationLevelsArePlanned counts the machines that a plan asks of a provider. The numbers are the descriptors' own.
func TestInstantiationLevelsArePlanned(t *testing.T) {
	const first, second = "instantiation_level_1", "instantiation_level_2"
	entries := vnfdEntries(t)
	for _, c := range []struct {
		entry, flavour string
		levels         map[string]machines
	}{
		{"etsi_getting_started--tosca--sample_vnf_package_csar", "simple", map[string]machines{"": {"VDU1": 1}}},
		{"functional2", "simple", map[string]machines{"": {"VDU1": 1, "VDU2": 2}, first: {"VDU1": 1, "VDU2": 2}, second: {"VDU1": 3, "VDU2": 2}}},
		{"functional3", "simple", map[string]machines{first: {"VDU1": 1, "VDU2": 2}, second: {"VDU1": 3, "VDU2": 2}}},
		{"functional5", "simple", map[string]machines{first: {"VDU1": 1, "VDU2": 1}, second: {"VDU1": 3, "VDU2": 1}}},
		{"mt_functional1", "simple", map[string]machines{first: {"VDU1": 1, "VDU2": 2}, second: {"VDU1": 3, "VDU2": 2}}},
		{"sample_compliance_test", "default", map[string]machines{"n-vnf-min": {"VDU1": 1}, "n-vnf-ten": {"VDU1": 10}, "n-vnf-max": {"VDU1": 50}}},
		{"mgmt_driver--ansible--ansible_vnf_package", "default", map[string]machines{"n-vnf-min": {"VDU1": 1}, "n-vnf-two": {"VDU1": 2}, "n-vnf-max": {"VDU1": 3}}},
		{"mgmt_driver--kubernetes--kubespray--kubespray_vnf_package", "simple", map[string]machines{
			first: {"externalLB": 1, "masterNode": 1, "workerNode": 2}, second: {"externalLB": 1, "masterNode": 3, "workerNode": 4},
		}},
		{"mgmt_driver--kubernetes--sol_v2_kubernetes_vnf_package", "simple", map[string]machines{
			first: {"masterNode": 1, "workerNode": 2}, second: {"masterNode": 1, "workerNode": 4},
		}},
		{"mgmt_driver--kubernetes--sol_v2_kubernetes_vnf_package", "complex", map[string]machines{
			first: {"masterNode": 3, "workerNode": 2}, second: {"masterNode": 3, "workerNode": 4},
		}},
		{"free5gc--cnf_on_vm--no_affinity--sample_free5gc_cnf_on_vm_package", "simple", map[string]machines{
			first: {"masterNode": 1, "workerNode": 1}, second: {"masterNode": 1, "workerNode": 2},
		}},
		{"sol_v2_common--basic_lcms_min", "simple", map[string]machines{first: {"VDU1": 1, "VDU2": 1}, second: {"VDU1": 3, "VDU2": 1}}},
		{"sol_v2_common--userdata_standard", "simple", map[string]machines{first: {"VDU1": 1, "VDU2": 1}, second: {"VDU1": 2, "VDU2": 1}}},
		{"stack_update_in_heal", "simple", map[string]machines{first: {"VDU1": 1, "VDU2": 2}, second: {"VDU1": 3, "VDU2": 2}}},
		{"stack_update_in_scale", "simple", map[string]machines{first: {"VDU1": 1, "VDU2": 1}, second: {"VDU1": 3, "VDU2": 1}}},
		{"user_data_sample_normal_scaling", "simple", map[string]machines{first: {"VDU1": 1, "VDU2": 1}, second: {"VDU1": 3, "VDU2": 1}}},
		{"vnf_packages", "simple", map[string]machines{first: {"VDU1": 1, "VDU2": 1}, second: {"VDU1": 1, "VDU2": 3}}},
	} {
		t.Run(c.entry+"/"+c.flavour, func(t *testing.T) {
			pkg, descriptor := loadVNF(t, entries[c.entry])
			flavour, err := descriptor.Flavour(c.flavour)
			harness.Check(t, err)
			for level, want := range c.levels {
				shape, err := flavour.AtLevel(level)
				harness.Check(t, err)
				if diff := cmp.Diff(want, plannedMachines(t, pkg, shape)); diff != "" {
					t.Errorf("at level %q (-want +got):\n%s", level, diff)
				}
			}
		})
	}
}

// loadVNF packs a descriptor, with empty files for the scripts and images that the corpus leaves out.
func loadVNF(t *testing.T, entry string) (*modelv1.Package, *vnfd.Descriptor) {
	t.Helper()
	s, err := source.Open(entry)
	harness.Check(t, err)
	defer func() { harness.Check(t, s.Close()) }()
	parsed := gather.Parse(t.Context(), s, gather.Outside{ProfilePath: []string{harness.Shared(t, etsiTypes)}})
	failOnErrors(t, parsed.Diagnostics)
	descriptor, err := vnfd.Read(parsed.Template)
	harness.Check(t, err)
	pkg, err := s.Package(source.Contents{Definitions: parsed.Definitions}, &diag.List{})
	harness.Check(t, err)
	for _, path := range parsed.Artifacts {
		pkg.Files = append(pkg.Files, &modelv1.File{Path: path, Digest: digest.Of(nil), Content: []byte{}})
	}
	slices.SortFunc(pkg.Files, func(a, b *modelv1.File) int { return strings.Compare(a.GetPath(), b.GetPath()) })
	return pkg, descriptor
}

func plannedMachines(t *testing.T, pkg *modelv1.Package, shape *modelv1.VnfShape) machines {
	t.Helper()
	processed, err := processor.New(parser.New().Client(), resolver.New().Client()).
		Process(t.Context(), &processorv1.ProcessRequest{Package: pkg, Vnf: shape})
	harness.Check(t, err)
	failOnErrors(t, processed.GetDiagnostics())
	planned, diagnostics := plan.Deploy(processed.GetModel(), pkg, &modelv1.PlanOptions{Compute: "site", Accounts: map[string]string{"site": "cloudstack"}})
	failOnErrors(t, diagnostics)
	counts := machines{}
	for _, node := range processed.GetModel().GetNodes() {
		isMade := func(step *modelv1.Step) bool {
			return step.GetNode() == node.GetId() && step.GetBacking().GetAccount() == "site"
		}
		if node.GetProperties()["vdu_profile"] != nil && slices.ContainsFunc(planned.GetSteps(), isMade) {
			counts[node.GetTemplate()]++
		}
	}
	return counts
}

func failOnErrors(t *testing.T, diagnostics []*modelv1.Diagnostic) {
	t.Helper()
	for _, d := range diagnostics {
		if d.GetSeverity() == modelv1.Severity_SEVERITY_ERROR {
			t.Fatalf("%s:%d: %s: %s", d.GetRange().GetFile(), d.GetRange().GetLine(), d.GetCode(), d.GetMessage())
		}
	}
}
