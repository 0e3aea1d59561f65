package change_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/change"
	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Each archive is a package, which stands deployed, followed by cases and the file "want".
// A file "case: TITLE" makes a second package, or alters what stands, with these lines:
//
//	edit FILE: OLD => NEW     write FILE: TEXT     move FILE: FILE
//	compute: OPTION           heal: NODE           owed NODE: OPERATION
//	set NODE: ATTRIBUTE       state NODE: STATE    fail: STEP
//	pin: STEP, for an undo that stands as an earlier revision had it
//
// The archive's comment may have such lines too, for every case. The option that it gives holds for both packages.
func TestGoldenDifferences(t *testing.T) {
	golden.Run(t, "testdata/*.txtar", func(t *testing.T, input *txtar.Archive) string {
		t.Helper()
		first := slices.IndexFunc(input.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "case: ") })
		var out strings.Builder
		for _, file := range input.Files[first:] {
			_, common, _ := strings.Cut(string(input.Comment), "\n")
			s := newScenario(t, input.Files[:first], common)
			s.play(common + string(file.Data))
			fmt.Fprintf(&out, "# %s\n%s", strings.TrimPrefix(file.Name, "case: "), describe(s.compare()))
		}
		return out.String()
	})
}

// scenario is a deployment and the change that is asked of it.
type scenario struct {
	t        *testing.T
	files    []txtar.File
	compute  string
	deploy   *modelv1.Plan
	standing *modelv1.Standing
	heal     []string
}

func newScenario(t *testing.T, files []txtar.File, common string) *scenario {
	t.Helper()
	s := &scenario{t: t, files: slices.Clone(files), compute: plan.ComputeLocal}
	if strings.Contains(common, "compute: docker") {
		s.compute = plan.ComputeDocker
	}
	model, edition := s.compile()
	deploy, diagnostics := plan.Deploy(model, edition.GetPackage(), edition.GetOptions())
	if deploy == nil {
		t.Fatalf("planning: %v", diagnostics)
	}
	s.deploy, s.standing = deploy, &modelv1.Standing{
		Model: model, Revision: 1, Editions: map[uint32]*modelv1.Edition{1: edition}, Attributes: deploy.GetAttributes(),
	}
	s.run("")
	return s
}

func (s *scenario) compile() (*modelv1.Model, *modelv1.Edition) {
	var options complete.Options
	files := slices.Clone(s.files)
	if i := s.find("inventory.yaml"); i >= 0 {
		options.Inventory, files = completetest.Inventory(s.t, files), slices.Delete(files, i, i+1)
	}
	model, pkg, diagnostics := completetest.Complete(s.t, files, options)
	if model == nil {
		s.t.Fatalf("completing: %v", diagnostics)
	}
	return model, &modelv1.Edition{Package: pkg, Options: &modelv1.PlanOptions{Compute: s.compute, ComputeImage: "base", Embedded: true}}
}

// run records the deploy as far as it comes if one step fails.
func (s *scenario) run(failing string) {
	s.standing.States, s.standing.Begun = map[string]modelv1.NodeState{}, nil
	passed := make([]bool, len(s.deploy.GetSteps()))
	for i, step := range s.deploy.GetSteps() {
		if slices.ContainsFunc(step.GetWaits(), func(w *modelv1.Wait) bool { return !passed[w.GetStep()] }) {
			continue
		}
		if passed[i] = step.GetId() != failing; plan.IsMilestone(step) {
			s.standing.States[step.GetNode()] = max(s.standing.GetStates()[step.GetNode()], step.GetState())
		} else {
			s.standing.Begun = append(s.standing.Begun, step.GetId())
		}
	}
}

func (s *scenario) find(name string) int {
	return slices.IndexFunc(s.files, func(f txtar.File) bool { return f.Name == name })
}

func (s *scenario) play(script string) {
	for line := range strings.Lines(script) {
		head, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		switch verb, name, _ := strings.Cut(head, " "); verb {
		case "edit":
			before, after, _ := strings.Cut(strings.ReplaceAll(text, `\n`, "\n"), " =>")
			file := &s.files[s.find(name)]
			if !strings.Contains(string(file.Data), before) {
				s.t.Fatalf("%s lacks %q", name, before)
			}
			file.Data = []byte(strings.ReplaceAll(string(file.Data), before, strings.TrimPrefix(after, " ")))
		case "write":
			s.files = append(slices.DeleteFunc(s.files, func(f txtar.File) bool { return f.Name == name }), txtar.File{Name: name, Data: []byte(text)})
		case "move":
			s.files[s.find(name)].Name = text
		case "compute":
			s.compute = text
		case "heal":
			s.heal = append(s.heal, text)
		case "owed":
			s.standing.Owed = append(s.standing.Owed, &modelv1.Rerun{Owner: name, Operation: text})
		case "set":
			s.standing.Attributes = append(s.standing.Attributes, &modelv1.Assignment{Target: &modelv1.Reference{Owner: name, Name: text}, Value: value.Text("set")})
		case "state":
			s.standing.States[name] = modelv1.NodeState(modelv1.NodeState_value["NODE_STATE_"+strings.ToUpper(text)])
		case "pin":
			s.standing.Revisions = map[string]uint32{text: 0}
			s.standing.Editions[0] = &modelv1.Edition{}
		case "fail":
			s.run(text)
			s.standing.Unfinished = []string{text}
		default:
			s.t.Fatalf("cannot read %q", line)
		}
	}
}

func (s *scenario) compare() *modelv1.Difference {
	model, edition := s.compile()
	return change.Compare(change.Request{Standing: s.standing, Model: model, Edition: edition, Heal: s.heal})
}

func describe(difference *modelv1.Difference) string {
	var out strings.Builder
	causes := func(indent string, causes []*modelv1.Cause) {
		for _, cause := range causes {
			out.WriteString(indent + cause.GetSubject())
			if cause.GetBefore()+cause.GetAfter() != "" {
				fmt.Fprintf(&out, ": %s -> %s", cause.GetBefore(), cause.GetAfter())
			}
			out.WriteString(strings.TrimSuffix("; "+cause.GetEffect(), "; ") + "\n")
		}
	}
	for _, c := range slices.Concat(difference.GetNodes(), difference.GetRelationships()) {
		fmt.Fprintf(&out, "%s %s", c.GetId(), strings.ToLower(strings.TrimPrefix(c.GetKind().String(), "CHANGE_KIND_")))
		if c.GetWas() != "" {
			out.WriteString(", was " + c.GetWas())
		}
		if c.GetHealing() {
			out.WriteString(", healing")
		}
		if slices.Contains(change.Destructive(difference), c) {
			out.WriteString(", destructive")
		}
		out.WriteString("\n")
		causes("  ", c.GetCauses())
		for _, rerun := range c.GetReruns() {
			fmt.Fprintf(&out, "  RUN %s:%s", rerun.GetOwner(), rerun.GetOperation())
			for _, reference := range rerun.GetIfChanged() {
				fmt.Fprintf(&out, ", if %s", topology.AttributeOf(reference))
			}
			out.WriteString("\n")
		}
	}
	causes("", difference.GetOthers())
	return out.String()
}
