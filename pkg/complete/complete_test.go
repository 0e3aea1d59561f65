package complete_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/value"
)

type countingResolver struct {
	calls int
	err   error
}

func (r *countingResolver) Resolve(ctx context.Context, request *resolutionv1.Problem) (*resolutionv1.Solution, error) {
	if r.calls++; r.err != nil {
		return nil, r.err
	}
	return resolve.Local{}.Resolve(ctx, request)
}

// chain returns nodes that each read the next one's property. The last has end.
func chain(length int, end *modelv1.Value) *modelv1.Template {
	definitions := map[string]*modelv1.Definition{"p": {Schema: &modelv1.Schema{Type: "integer"}}}
	template := &modelv1.Template{Types: &modelv1.Types{Node: map[string]*modelv1.Type{"Link": {Name: "Link", Properties: definitions}}}}
	for i := range length {
		p := end
		if i < length-1 {
			p = value.Call("get_property", value.Text(fmt.Sprint("n", i+1)), value.Text("p"))
		}
		template.Nodes = append(template.Nodes,
			&modelv1.NodeTemplate{Name: fmt.Sprint("n", i), Type: "Link", Properties: map[string]*modelv1.Value{"p": p}})
	}
	return template
}

func TestLongChain(t *testing.T) {
	model, diagnostics, err := complete.Complete(t.Context(), chain(100_000, value.Int(7)), nil, resolve.Local{}, complete.Options{})
	if err != nil || len(diagnostics) > 0 {
		t.Fatal(err, diagnostics)
	}
	if got := model.GetNodes()[0].GetProperties()["p"]; got.GetInteger() != 7 {
		t.Errorf("the head of the chain is %v, want 7", got)
	}
}

func TestLongCycleIsOneShortDiagnostic(t *testing.T) {
	template := chain(10_000, value.Call("get_property", value.Text("n0"), value.Text("p")))
	_, diagnostics, err := complete.Complete(t.Context(), template, nil, resolve.Local{}, complete.Options{})
	if err != nil || len(diagnostics) != 1 {
		t.Fatalf("got %d diagnostics and the error %v, want one diagnostic", len(diagnostics), err)
	}
	if d := diagnostics[0]; d.GetCode() != string(diag.EvaluationCycle) || !strings.Contains(d.GetHint(), "10000 links") {
		t.Errorf("got %v", d)
	}
}

func TestInstanceIdentity(t *testing.T) {
	model, _, err := complete.Complete(t.Context(), parse(t, `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    a.b: { type: tosca.nodes.Root }
    a_b: { type: tosca.nodes.Root }
    a-b: { type: tosca.nodes.Root }
    a_b_2: { type: tosca.nodes.Root }
    3tier: { type: tosca.nodes.Root }
`), nil, resolve.Local{}, complete.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, node := range model.GetNodes() {
		got = append(got, node.GetAttributes()["tosca_name"].GetText()+"="+node.GetAttributes()["tosca_id"].GetText())
	}
	if got, want := strings.Join(got, " "), "3tier=_3tier_0 a-b=a_b_3_0 a.b=a_b_4_0 a_b=a_b_0 a_b_2=a_b_2_0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// filtered returns pairs of nodes in which a filter selects the one for the other.
func filtered(pairs int) string {
	var text strings.Builder
	text.WriteString(`tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Provider: { derived_from: tosca.nodes.Root, properties: { key: { type: string } } }
topology_template:
  node_templates:
`)
	for i := range pairs {
		fmt.Fprintf(&text, `    provider%[1]d: { type: Provider, properties: { key: { concat: [k, %[1]d] } } }
    consumer%[1]d:
      type: tosca.nodes.Root
      requirements: [dependency: { node: Provider, node_filter: { properties: [key: { equal: k%[1]d }] } }]
`, i)
	}
	return text.String()
}

func TestReadyRequirementsShareOneCall(t *testing.T) {
	resolver := &countingResolver{}
	model, diagnostics, err := complete.Complete(t.Context(), parse(t, filtered(100)), nil, resolver, complete.Options{})
	if err != nil || len(model.GetRelationships()) != 100 || resolver.calls != 1 {
		t.Fatalf("got %d relationships in %d calls, want 100 in 1: %v %v", len(model.GetRelationships()), resolver.calls, err, diagnostics)
	}
	for _, r := range model.GetRelationships() {
		if want := strings.Replace(r.GetSource(), "consumer", "provider", 1); r.GetTarget() != want {
			t.Errorf("%s is bound to %s, want %s", r.GetSource(), r.GetTarget(), want)
		}
	}
}

func TestResolverErrorKeepsItsKind(t *testing.T) {
	_, _, err := complete.Complete(t.Context(), parse(t, filtered(1)), nil, &countingResolver{err: fault.ErrUnavailable}, complete.Options{})
	if !errors.Is(err, fault.ErrUnavailable) {
		t.Errorf("got %v, want it to be unavailable", err)
	}
}

func BenchmarkComplete(b *testing.B) {
	for _, nodes := range []int{1_000, 10_000} {
		for name, template := range map[string]*modelv1.Template{"chain": chain(nodes, value.Int(7)), "filtered": parse(b, filtered(nodes/2))} {
			b.Run(fmt.Sprint(name, "/", nodes), func(b *testing.B) {
				for b.Loop() {
					if model, diagnostics, err := complete.Complete(b.Context(), template, nil, resolve.Local{}, complete.Options{}); model == nil {
						b.Fatal(err, diagnostics)
					}
				}
			})
		}
	}
}
