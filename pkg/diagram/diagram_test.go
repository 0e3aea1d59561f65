package diagram_test

import (
	"bytes"
	"encoding/xml"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/diagram"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
)

func TestModels(t *testing.T) {
	golden.Run(t, "testdata/*.txtar", func(t *testing.T, input *txtar.Archive) string {
		t.Helper()
		model, _ := completetest.Compile(t, input.Files)
		d := diagram.OfModel(model, nil)
		return d.Mermaid() + "\n" + d.DOT()
	})
}

func TestStatusOfAChangeThatHasNotEnded(t *testing.T) {
	const started = modelv1.NodeState_NODE_STATE_STARTED
	drawn := diagram.OfModel(&modelv1.Model{Nodes: []*modelv1.Node{{Id: "web_0", Type: "Web"}}}, &modelv1.Status{
		Nodes: []*modelv1.NodeStatus{{Id: "web_0", State: started, CustomState: "draining"}, {Id: "web_1", Type: "Web", State: started}},
		Steps: []*modelv1.StepStatus{{Node: "web_1", Operation: "Standard.stop", State: modelv1.StepState_STEP_STATE_FAILED}},
	}).Mermaid()
	for _, want := range []string{`("web_0<br>Web<br>draining")`, `("web_1<br>Web<br>to be removed,#32;Standard.stop failed")`} {
		if !strings.Contains(drawn, want) {
			t.Errorf("there is no box %s:\n%s", want, drawn)
		}
	}
}

func awkwardNames() ([]string, *diagram.Diagram) {
	names := []string{`a"]; b --> c`, `<b>bold</b> &amp; &`, `\N \G \\ \`, "`**x**` _y_ #35; %%{init}%%", "end", "größe"}
	model := &modelv1.Model{}
	for _, name := range names {
		model.Nodes = append(model.Nodes, &modelv1.Node{Id: name, Type: name})
		model.Relationships = append(model.Relationships, &modelv1.Relationship{Source: name, Target: names[0], Requirement: name})
	}
	return names, diagram.OfModel(model, nil)
}

func TestNamesStayTextInMermaid(t *testing.T) {
	_, d := awkwardNames()
	for _, label := range []string{
		"a#34;#93;#59;#32;b#32;#45;#45;#62;#32;c",
		"#60;b#62;bold#60;#47;b#62;#32;#38;amp#59;#32;#38;",
		"#96;#42;#42;x#42;#42;#96;#32;#95;y#95;#32;#35;35#59;#32;#37;#37;#123;init#125;#37;#37;",
		"end", "größe",
	} {
		if got := d.Mermaid(); !strings.Contains(got, `("`+label+"<br>"+label+`")`) || !strings.Contains(got, `|"`+label+`"|`) {
			t.Errorf("no box or no arrow has the label %s:\n%s", label, got)
		}
	}
}

func TestNamesStayTextInSVG(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs Graphviz's dot")
	}
	names, d := awkwardNames()
	command := exec.Command("dot", "-Tsvg")
	command.Stdin, command.Stderr = strings.NewReader(d.DOT()), t.Output()
	svg, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	var drawn struct {
		Texts []string `xml:"g>g>text"`
	}
	if err := xml.NewDecoder(bytes.NewReader(svg)).Decode(&drawn); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		others := slices.DeleteFunc(slices.Clone(drawn.Texts), func(text string) bool { return strings.TrimSpace(text) == name })
		if len(drawn.Texts)-len(others) != 3 {
			t.Errorf("%q is not drawn as a name, a type and an arrow's label: %q", name, drawn.Texts)
		}
	}
}
