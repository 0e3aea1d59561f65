package vnfd_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/gather"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/vnfd"
)

const nfvCorpus = "../../../shared/corpus/nfv"

// parsedVNF is a package that imports ETSI's types. Its template is nil if it is invalid.
type parsedVNF struct {
	parser.Result
	pkg *modelv1.Package
}

func parseVNF(t *testing.T, entry string) parsedVNF {
	t.Helper()
	types, err := filepath.Abs(nfvCorpus + "/etsi-sol001-2.6.1")
	if _, absent := os.Stat(types); cmp.Or(err, absent) != nil {
		t.Skipf("the corpus is absent: no %s", types)
	}
	opened, err := source.Open(entry)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	vnf := parsedVNF{gather.Parse(t.Context(), opened, gather.Outside{ProfilePath: []string{types}}).Result, &modelv1.Package{}}
	for _, path := range vnf.Artifacts {
		// The corpus has the packages without their scripts.
		if _, err := fs.Stat(opened.Files, path); err == nil || strings.HasSuffix(path, ".py") {
			vnf.pkg.Files = append(vnf.pkg.Files, &modelv1.File{Path: path})
		}
	}
	return vnf
}

// planned lowers, completes and plans a VNF for a cloud. The model is nil after an error.
func (v parsedVNF) planned(t *testing.T, shape *modelv1.VnfShape) (*modelv1.Model, []*modelv1.Diagnostic) {
	t.Helper()
	var diagnostics diag.List
	prototypes := parser.Parse(source.FS(vnfd.Prototypes()), vnfd.Prototypes().GetEntry(), parser.Options{})
	if len(prototypes.Diagnostics) > 0 {
		t.Fatal(prototypes.Diagnostics)
	}
	before := proto.Clone(v.Template)
	template := vnfd.Lower(v.pkg, v.Template, prototypes.Template, shape, &diagnostics)
	if !proto.Equal(before, v.Template) {
		t.Error("lowering has changed the template")
	}
	if template == nil {
		return nil, diagnostics.All()
	}
	model, found, err := complete.Complete(t.Context(), template, nil, resolve.Local{}, complete.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if diagnostics.Add(found...); model != nil {
		_, found = plan.Deploy(model, v.pkg, &modelv1.PlanOptions{Compute: "cloud", Accounts: map[string]string{"cloud": "cloudstack"}})
		diagnostics.Add(found...)
	}
	if diagnostics.Errors() > 0 {
		model = nil
	}
	return model, diagnostics.All()
}

// Each archive has a flavour, and shapes as JSON. They share top.yaml.
func TestLowering(t *testing.T) {
	golden.Run(t, "testdata/lower/*.txtar", func(t *testing.T, input *txtar.Archive) string {
		t.Helper()
		root := t.TempDir()
		if err := cmp.Or(txtar.Write(input, root), os.CopyFS(filepath.Join(root, "Definitions"), os.DirFS("testdata/lower/common"))); err != nil {
			t.Fatal(err)
		}
		vnf := parseVNF(t, filepath.Join(root, "Definitions/top.yaml"))
		if vnf.Template == nil {
			t.Fatal(vnf.Diagnostics)
		}
		var out strings.Builder
		for _, file := range input.Files {
			if shape := new(modelv1.VnfShape); strings.HasSuffix(file.Name, ".json") {
				if err := protojson.Unmarshal(file.Data, shape); err != nil {
					t.Fatal(err)
				}
				model, diagnostics := vnf.planned(t, shape)
				fmt.Fprintf(&out, "# %s\n", file.Name)
				for _, d := range diagnostics {
					fmt.Fprintf(&out, "%d: %s %s: %s\n", d.GetRange().GetLine(), strings.TrimPrefix(d.GetSeverity().String(), "SEVERITY_"), d.GetCode(), d.GetMessage())
				}
				describeModel(&out, model)
			}
		}
		return out.String()
	})
}

// describeModel prints what providers and scripts are given.
func describeModel(out *strings.Builder, model *modelv1.Model) {
	resources := vnfd.Resources(model, nil)
	for _, node := range model.GetNodes() {
		fmt.Fprint(out, node.GetId())
		if i := slices.IndexFunc(resources, func(r *nfvv1.Resource) bool { return r.GetId() == node.GetId() }); i >= 0 {
			r := resources[i]
			fmt.Fprint(out, " ", strings.Fields(fmt.Sprintln(strings.TrimPrefix(r.GetKind().String(), "RESOURCE_KIND_"), r.GetTemplate(), r.GetVnfc(), r.GetLink(), r.GetExternalPoint())))
		}
		values := map[string]*modelv1.Value{}
		maps.Copy(values, node.GetProperties())
		maps.Copy(values, node.GetCapabilities()["host"].GetProperties())
		for name := range strings.FieldsSeq("flavour_id configurable_properties image num_cpus mem_size disk_size size order cidr gateway_ip network_id") {
			if v := values[name]; !value.IsNull(v) {
				fmt.Fprintf(out, " %s=%s", name, value.String(value.Redact(v)))
			}
		}
		inputs := node.GetInterfaces()["Standard"].GetOperations()["start"].GetInputs()
		for _, name := range slices.Sorted(maps.Keys(inputs)) {
			fmt.Fprintf(out, " $%s=%s", name, value.String(value.Redact(inputs[name].GetValue())))
		}
		for _, r := range model.GetRelationships() {
			if r.GetSource() == node.GetId() && !strings.Contains(r.GetRequirement(), "virtual_") {
				fmt.Fprintf(out, " %s>%s", r.GetRequirement(), r.GetTarget())
			}
		}
		fmt.Fprintln(out)
	}
	for _, operation := range []string{"instantiate", "instantiate_end"} {
		if node, ok := vnfd.Hook(model, operation); ok {
			fmt.Fprintln(out, operation, "on", node)
		}
	}
}

func TestResourcesHaveTheProvidersIDs(t *testing.T) {
	model, diagnostics := parseVNF(t, "../../examples/vnf/Definitions/greeter.yaml").planned(t, &modelv1.VnfShape{Flavour: "small"})
	if model == nil {
		t.Fatal(diagnostics)
	}
	nic := value.Map(value.Entry("port_id", value.Text("p1")), value.Entry("mac_address", value.Text("02:00")))
	attributes := map[string]*modelv1.Value{
		"worker_0.machine_id": value.Text("m1"), "worker_0.private_address": value.Text("10.0.0.2"), "worker_0.ports": value.Map(value.Entry("worker_cp", nic)),
		"worker_cp_0.ip_address": value.Text("10.0.0.2"), "inside_0.network_id": value.Text("n1"),
	}
	var got []string
	for _, r := range vnfd.Resources(model, func(r *modelv1.Reference) *modelv1.Value { return attributes[r.GetOwner()+"."+r.GetName()] }) {
		got = append(got, strings.Join(strings.Fields(fmt.Sprintln(r.GetId(), r.GetResourceId(), r.GetAddress(), r.GetMac())), " "))
	}
	want := []string{"balancer_0", "balancer_cp_0", "inside_0 n1", "service_cp_0", "worker_0 m1 10.0.0.2", "worker_cp_0 p1 10.0.0.2 02:00"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPublishedVNFsPlan(t *testing.T) {
	entries, err := os.ReadFile(nfvCorpus + "/entries.txt")
	if err != nil {
		t.Skipf("the corpus is absent: %v", err)
	}
	planned := 0
	for entry := range strings.FieldsSeq(string(entries)) {
		vnf := parseVNF(t, filepath.Join(nfvCorpus, entry))
		descriptor, err := vnfd.Read(vnf.Template)
		if err != nil {
			continue // The conformance suite judges what is refused.
		}
		for id, flavour := range descriptor.Flavours {
			shape, err := flavour.AtLevel("")
			if err != nil {
				t.Logf("%s: %v", entry, err)
				continue
			}
			model, diagnostics := vnf.planned(t, shape)
			for _, d := range diagnostics {
				if d.GetSeverity() == modelv1.Severity_SEVERITY_ERROR && !strings.Contains(d.GetMessage(), "VDUs that are containers") {
					t.Errorf("%s, flavour %s: %s", entry, id, d.GetMessage())
				}
			}
			if model != nil {
				planned++
				checkCounts(t, entry, model, shape)
			}
		}
	}
	if planned < 39 {
		t.Errorf("only %d flavours plan", planned)
	}
}

func checkCounts(t *testing.T, entry string, model *modelv1.Model, shape *modelv1.VnfShape) {
	t.Helper()
	counts := map[string]uint32{}
	for _, r := range vnfd.Resources(model, nil) {
		counts[r.GetTemplate()]++
	}
	for vdu, want := range shape.GetCounts() {
		if counts[vdu] != want {
			t.Errorf("%s has %d of %s, want %d", entry, counts[vdu], vdu, want)
		}
	}
}
