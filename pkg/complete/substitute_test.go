package complete_test

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
)

// TestSubstitution completes each file of an archive whose name starts with "service".
func TestSubstitution(t *testing.T) {
	golden.Run(t, "testdata/substitution/*.txtar", func(t *testing.T, archive *txtar.Archive) string {
		t.Helper()
		files := golden.FS(archive)
		var out printer
		for _, file := range archive.Files {
			if !strings.HasPrefix(file.Name, "service") {
				continue
			}
			out.linef("== %s", file.Name)
			model, diagnostics := completeFile(t, files, file.Name, nil)
			for _, d := range diagnostics {
				out.diagnostic(d)
			}
			out.topologies(model)
		}
		return out.String()
	})
}

// topologies prints a model with what joins its topologies.
func (p *printer) topologies(model *modelv1.Model) {
	for _, node := range model.GetNodes() {
		p.linef("node %s (%s)", node.GetId(), node.GetTemplate())
		if s := node.GetSubstitute(); s != nil {
			p.linef("  by %s %v: %s", s.GetTemplate(), s.GetNodes(), s.GetReason())
			for _, r := range s.GetRejected() {
				p.linef("  not %s: %s", position(r.GetRange()), r.GetReason())
			}
			for _, o := range s.GetOperations() {
				p.linef("  %s.%s is %s", o.GetInterface(), o.GetOperation(), o.GetWorkflow())
			}
		}
		p.values("  ", node.GetProperties())
		p.values("  @", node.GetAttributes())
		for _, name := range sorted(node.GetCapabilities()) {
			p.values("  "+name+".", node.GetCapabilities()[name].GetProperties())
			p.values("  "+name+".@", node.GetCapabilities()[name].GetAttributes())
		}
		p.interfaces(node.GetInterfaces())
	}
	for _, r := range model.GetRelationships() {
		line := fmt.Sprintf("%s -> %s.%s", r.GetId(), r.GetTarget(), r.GetCapability())
		if len(r.GetThrough()) > 0 {
			line += " through " + strings.Join(r.GetThrough(), ", ")
		}
		if r.GetMappedFrom() != "" {
			line += " from " + r.GetMappedFrom()
		}
		p.linef("%s", line)
		p.values("  ", r.GetProperties())
		p.values("  @", r.GetAttributes())
		p.interfaces(r.GetInterfaces())
	}
	p.model(&modelv1.Model{Groups: model.GetGroups(), Policies: model.GetPolicies(), Workflows: model.GetWorkflows(), Outputs: model.GetOutputs()})
}

// TestSection15 puts each substituting template of TOSCA 2.0 section 15 under a client of its type.
func TestSection15(t *testing.T) {
	examples := oasisExamples(t)
	const (
		same       = "mapping-multiple-requirements-with-the-same-name/"
		rules      = "requirement-mapping-rules/"
		unbounded  = "handling-unbounded-requirement-count-ranges/"
		oneHost    = "    compute: {type: Compute}\n    client: {type: Client, directives: [substitute], requirements: [host: compute]}\n"
		able       = "node_types:\n  Able: {derived_from: Server, capabilities: {other: Service}}\n"
		bothToOne  = "software>server1 software>server2"
		bothHosted = "software1>compute software2>compute"
	)
	servers := func(count int) string {
		var nodes, requirements string
		for i := 1; i <= count; i++ {
			nodes += fmt.Sprintf("    server%d: {type: Server}\n", i)
			requirements += fmt.Sprintf("service: server%d, ", i)
		}
		return nodes + "    client: {type: Client, directives: [substitute], requirements: [" + requirements + "]}\n"
	}
	for _, c := range []struct{ file, nodes, want string }{
		{same + "s136a.yaml", servers(2), "software1>server1 software2>server2"},
		{same + "s137a.yaml", servers(2), bothToOne},
		{same + "s138a.yaml", servers(2), bothToOne},
		{same + "s139a.yaml", servers(2), bothToOne},
		{"mapping-a-requirement-multiple-times/s142.yaml", oneHost, bothHosted},
		{"requirement-mapping-and-selectable-nodes/s144a.yaml", oneHost, bothHosted},
		{rules + "s146a.yaml", servers(3), "software>server1"},
		{rules + "s147a.yaml", servers(3), "software1>server1 software2>server2 software3>server3"},
		{rules + "s147a.yaml", servers(1), "unfulfilled-requirement unfulfilled-requirement"},
		{rules + "s148a.yaml", servers(1), "software1>server1"},
		{rules + "s148a.yaml", servers(4), "software1>server1 software2>server2 software3>server3"},
		{unbounded + "s149.yaml", servers(4), "software1>server1 software1>server2 software1>server3 software1>server4"},
		// This folder's Server lacks the capability that its last Client asks for.
		{unbounded + "s150.yaml", strings.ReplaceAll(servers(4), "Server", "Able") + able, "software1>server1 software1>server3 software1>server4 software2>server2"},
	} {
		t.Run(path.Base(c.file), func(t *testing.T) {
			folder := path.Join(examples, path.Dir(c.file))
			files := fstest.MapFS{"service.yaml": {Data: []byte(
				"tosca_definitions_version: tosca_2_0\nimports: [" + path.Base(c.file) + "]\nservice_template:\n  node_templates:\n" + c.nodes)}}
			entries, err := os.ReadDir(folder)
			for _, entry := range entries {
				if files[entry.Name()] = (&fstest.MapFile{}); err == nil {
					files[entry.Name()].Data, err = os.ReadFile(path.Join(folder, entry.Name()))
				}
			}
			if err != nil {
				t.Fatal(err)
			}
			model, diagnostics := completeFile(t, files, "service.yaml", nil)
			var got []string
			for _, d := range diagnostics {
				got = append(got, d.GetCode())
			}
			for _, r := range model.GetRelationships() {
				if source, inside := strings.CutPrefix(r.GetSource(), "client_0_"); inside && !strings.HasPrefix(r.GetTarget(), "client_0_") {
					got = append(got, strings.TrimSuffix(source, "_0")+">"+strings.TrimSuffix(r.GetTarget(), "_0"))
				}
			}
			if !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("got %q, want %q\n%v", got, c.want, diagnostics)
			}
		})
	}
}
