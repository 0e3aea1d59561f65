package resolve_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// TestMain fixes rapid's seed and number of cases, unless flags give them.
func TestMain(m *testing.M) {
	for name, preset := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000"} {
		if err := flag.Set(name, preset); err != nil {
			panic(err)
		}
	}
	m.Run()
}

const (
	internal = resolutionv1.Place_PLACE_INTERNAL
	external = resolutionv1.Place_PLACE_EXTERNAL
)

// drawRequest draws either a problem with a bit of everything, or a tight one
// with many nodes and requirements that are alike.
func drawRequest(t *rapid.T) *resolutionv1.Problem {
	tight, allocating := rapid.Bool().Draw(t, "tight"), rapid.IntRange(0, 2).Draw(t, "allocating") > 0
	sometimes := func(label string, oneIn int) bool {
		if tight {
			oneIn *= 4
		}
		return rapid.Uint32().Draw(t, label)*2654435761>>16%uint32(oneIn) == 1
	}
	request := &resolutionv1.Problem{Types: testTypes(), Candidates: []*resolutionv1.Candidate{{Id: "s", Type: "Bare"}, {Id: "t", Type: "Bare"}}}
	var ids []string
	for i := range rapid.IntRange(2, 5).Draw(t, "nodes") {
		c := drawCandidate(t, i, allocating, sometimes)
		ids, request.Candidates = append(ids, c.GetId()), append(request.Candidates, c)
	}
	id := rapid.SampledFrom(ids)
	for i, total := 0, rapid.IntRange(2, 8).Draw(t, "requirements"); len(request.GetRequirements()) < total; i++ {
		r := &resolutionv1.Requirement{Name: fmt.Sprint("r", i), Source: rapid.SampledFrom([]string{"s", "t"}).Draw(t, "source"), CapabilityType: "Plug"}
		if sometimes("candidate as source", 2) {
			r.Source = id.Draw(t, "source")
		}
		if sometimes("typed", 4) {
			r.NodeType = rapid.SampledFrom([]string{"", "Single"}).Draw(t, "node type")
			r.CapabilityType = rapid.SampledFrom([]string{"Plug", "FastPlug", "Shelf"}).Draw(t, "capability type")
		}
		switch {
		case sometimes("named", 10):
			r.Target = id.Draw(t, "target")
		case sometimes("template", 8):
			r.Template = "many"
		case sometimes("directives", 4):
			r.Places = rapid.SampledFrom([][]resolutionv1.Place{{internal}, {external}, {external, internal}}).Draw(t, "places")
		}
		if sometimes("filtered", 2) {
			test := rapid.SampledFrom([]string{"equal", "less_or_equal", "greater_than"}).Draw(t, "test")
			r.Clauses = []*modelv1.Value{sizeClause(test, rapid.Int64Range(1, 3).Draw(t, "operand"))}
		}
		if sometimes("excluded", 10) {
			r.Excluded = []string{id.Draw(t, "excluded")}
		}
		if allocating && !sometimes("free", 6) {
			r.Allocation = amounts{"cpus": value.Int(rapid.Int64Range(2, 5).Draw(t, "cpus"))}
		}
		if allocating && sometimes("reserving", 3) {
			r.Reservation = amounts{"disk": value.Int(rapid.Int64Range(1, 3).Draw(t, "disk"))}
		}
		r.Group = r.GetName()
		for j := range rapid.SampledFrom([]int{1, 1, 1, 2, 2, 3}).Draw(t, "count") {
			member := proto.CloneOf(r)
			member.Name, member.Optional = fmt.Sprint(r.GetName(), ".", j), r.GetTarget() == "" && sometimes("optional", 4)
			if sometimes("preferring", 6) {
				member.Preferred = id.Draw(t, "preferred")
			}
			if sometimes("mixed", 10) {
				member.Clauses = []*modelv1.Value{sizeClause("less_or_equal", 2)}
			}
			request.Requirements = append(request.Requirements, member)
		}
	}
	return request
}

func drawCandidate(t *rapid.T, i int, allocating bool, sometimes func(string, int) bool) *resolutionv1.Candidate {
	c := &resolutionv1.Candidate{Id: fmt.Sprint("n", i), Type: "Wide", External: sometimes("external", 3), Metered: sometimes("metered", 3)}
	if !allocating || sometimes("bounded", 2) {
		c.Type = rapid.SampledFrom([]string{"Single", "Double", "Picky"}).Draw(t, "type")
	}
	if size := rapid.Int64Range(0, 3).Draw(t, "size"); size > 0 {
		c.Properties = amounts{"size": value.Int(size)}
	}
	has := &modelv1.Capability{Properties: amounts{"cpus": value.Int(rapid.Int64Range(5, 7).Draw(t, "cpus")), "disk": value.Int(4)}}
	c.Capabilities = map[string]*modelv1.Capability{"plug": has, "fast": has}
	if sometimes("claimed", 6) {
		c.Claims = []*resolutionv1.Claim{{Capability: "plug", Allocation: amounts{"cpus": value.Int(2)}}}
	}
	if sometimes("withheld", 8) {
		c.Withheld = []string{"plug"}
	}
	if sometimes("instance", 2) {
		c.Template = "many"
	}
	return c
}

// TestAgreesWithBruteForce checks that the bindings are valid, and that no open
// requirement could be added to those of its rank or higher, however they moved.
// So the resolver succeeds exactly when there is a solution.
func TestAgreesWithBruteForce(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		request := drawRequest(rt)
		solution, err := resolve.Local{}.Resolve(t.Context(), request)
		if err != nil {
			rt.Fatal(err)
		}
		o := oracle{request}
		var chosen, kept []choice
		var mandatory, movable, open []*resolutionv1.Requirement
		for i, outcome := range solution.GetOutcomes() {
			r, binding := request.GetRequirements()[i], outcome.GetBinding()
			if binding == nil {
				if open = append(open, r); (outcome.GetFailure() == nil) != r.GetOptional() {
					rt.Fatalf("%s is open with the outcome %v", r.GetName(), outcome)
				}
				continue
			}
			c := choice{r, o.candidate(binding.GetTarget()), binding.GetCapability()}
			if !slices.Contains(o.choices(r), c) || !o.allows(chosen, c) {
				rt.Fatalf("%s may not have %v", r.GetName(), binding)
			}
			if int(binding.GetReason().GetOthers()) > len(request.GetCandidates()) {
				rt.Fatalf("%s has the reason %v", r.GetName(), binding.GetReason())
			}
			if chosen = append(chosen, c); !r.GetOptional() {
				mandatory = append(mandatory, r)
			}
			if r.GetPreferred() == binding.GetTarget() {
				kept = append(kept, c)
			} else {
				movable = append(movable, r)
			}
		}
		hasRoom := func(r *resolutionv1.Requirement) bool {
			return !r.GetOptional() && o.solvable(nil, append(mandatory, r)) || r.GetOptional() && o.solvable(kept, append(movable, r))
		}
		if i := slices.IndexFunc(open, hasRoom); i >= 0 {
			rt.Fatalf("%s is open, but there is room for it in %v", open[i].GetName(), request.GetRequirements())
		}
	})
}

func TestOrderOfNodesChangesNothing(t *testing.T) {
	outcomes := func(rt *rapid.T, request *resolutionv1.Problem) map[string]*resolutionv1.Outcome {
		response, err := resolve.Local{}.Resolve(t.Context(), request)
		if err != nil {
			rt.Fatal(err)
		}
		byName := map[string]*resolutionv1.Outcome{}
		for i, r := range request.GetRequirements() {
			byName[r.GetName()] = response.GetOutcomes()[i]
		}
		return byName
	}
	rapid.Check(t, func(rt *rapid.T) {
		request := drawRequest(rt)
		shuffled := &resolutionv1.Problem{Types: request.GetTypes(), Candidates: rapid.Permutation(request.GetCandidates()).Draw(rt, "order")}
		for _, c := range shuffled.GetCandidates() {
			for _, r := range request.GetRequirements() {
				if r.GetSource() == c.GetId() {
					shuffled.Requirements = append(shuffled.Requirements, r)
				}
			}
		}
		want := outcomes(rt, request)
		for name, got := range outcomes(rt, shuffled) {
			if !proto.Equal(got, want[name]) {
				rt.Fatalf("%s: got %v, want %v", name, got, want[name])
			}
		}
	})
}
