package complete_test

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
)

// TestInstances draws the graph of each template in an archive. They share its types.yaml.
func TestInstances(t *testing.T) {
	golden.Run(t, "testdata/instances/*.txtar", func(t *testing.T, archive *txtar.Archive) string {
		t.Helper()
		files := golden.FS(archive)
		var out printer
		for _, file := range archive.Files {
			if path.Ext(file.Name) != ".yaml" || file.Name == "types.yaml" {
				continue
			}
			out.linef("# %s", file.Name)
			model, diagnostics := completeFile(t, files, file.Name, nil)
			for _, d := range diagnostics {
				out.diagnostic(d)
			}
			out.graph(model)
		}
		return out.String()
	})
}

func (p *printer) graph(model *modelv1.Model) {
	for _, node := range model.GetNodes() {
		line := node.GetId()
		outgoing := slices.DeleteFunc(slices.Clone(model.GetRelationships()), func(r *modelv1.Relationship) bool { return r.GetSource() != node.GetId() })
		for _, r := range outgoing {
			line += " " + r.GetRequirement() + ":" + r.GetTarget()
		}
		p.linef("%s", line)
		p.values("  ", node.GetProperties())
		for _, r := range outgoing {
			p.values("  "+r.GetId()+" ", r.GetProperties())
		}
	}
	p.model(&modelv1.Model{Groups: model.GetGroups(), Policies: model.GetPolicies(), Outputs: model.GetOutputs()})
}

// TestSection14 holds the standard's own files to the graphs in its figures. Where
// it leaves the choice of a target open, only the degrees are compared.
func TestSection14(t *testing.T) {
	files := os.DirFS(oasisExamples(t))
	for _, test := range []cardinality{
		{"specifying-number-of-node-representations/s123.yaml", nil, 3, 1, 1, 3, false},
		{"specifying-number-of-node-representations/s124.yaml", map[string]string{"number-of-sites": "5"}, 5, 1, 1, 5, false},
		{"node-specific-input-values/s125.yaml", map[string]string{"number-of-sites": "2", "location": "[Oslo, Lima]"}, 2, 1, 1, 2, false},
		{"many-to-one-relationships/s126.yaml", map[string]string{"number-of-left": "4"}, 4, 1, 1, 4, false},
		{"one-to-many-relationships/s127a.yaml", map[string]string{"number-of-right": "4"}, 1, 4, 4, 1, false},
		{"full-mesh/s128a.yaml", map[string]string{"number-of-left": "2", "number-of-right": "3"}, 2, 3, 3, 2, false},
		{"matched-pairs/s129a.yaml", map[string]string{"number-of-nodes": "12"}, 12, 1, 12, 1, true},
		{"random-pairs/s130a.yaml", map[string]string{"number-of-nodes": "4"}, 4, 1, 4, 1, false},
		{"many-to-many-relationships/s132a.yaml", nil, 6, 2, 0, 3, false},
		{"many-to-many-relationships/s133a.yaml", map[string]string{"number-of-left": "6", "number-of-right": "3"}, 6, 1, 3, 2, true},
	} {
		t.Run(test.file, func(t *testing.T) {
			model, diagnostics := completeFile(t, files, test.file, test.inputs)
			if model == nil {
				t.Fatal(diagnostics)
			}
			test.check(t, model)
		})
	}

	// The text of the 1:2 pattern has six nodes on the left, where its figure has three.
	t.Run("many-to-many-relationships/s131a.yaml", func(t *testing.T) {
		model, diagnostics := completeFile(t, files, "many-to-many-relationships/s131a.yaml", nil)
		if model != nil || diagnostics[0].GetCode() != "unfulfilled-requirement" {
			t.Errorf("twelve relationships fit in six places: %v", diagnostics)
		}
	})
}

type cardinality struct {
	file   string
	inputs map[string]string
	// Each of the sources has out relationships, and each of the targets has in.
	// With no number of targets, in is an upper bound.
	sources, out, targets, in int
	// pairs is set if a source's index, modulo the number of targets, is its target's.
	pairs bool
}

func (want cardinality) check(t *testing.T, model *modelv1.Model) {
	t.Helper()
	index := func(id string) int {
		i, _ := strconv.Atoi(id[strings.LastIndex(id, "_")+1:])
		return i
	}
	out, in, edges := map[string]int{}, map[string]int{}, map[[2]string]bool{}
	for _, r := range model.GetRelationships() {
		out[r.GetSource()]++
		in[r.GetTarget()]++
		edges[[2]string{r.GetSource(), r.GetTarget()}] = true
		if want.pairs && index(r.GetSource())%want.targets != index(r.GetTarget()) {
			t.Errorf("%s is paired with %s", r.GetSource(), r.GetTarget())
		}
	}
	if len(out) != want.sources || len(edges) != want.sources*want.out || want.targets > 0 && len(in) != want.targets {
		t.Errorf("there are %d different relationships, from %v to %v", len(edges), out, in)
	}
	for id, n := range out {
		if n != want.out {
			t.Errorf("%d relationships start at %s, want %d", n, id, want.out)
		}
	}
	for id, n := range in {
		if n > want.in || n < want.in && want.targets > 0 {
			t.Errorf("%d relationships end at %s, want %d", n, id, want.in)
		}
	}
}
