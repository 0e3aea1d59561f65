package resolve_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/value"
)

type amounts = map[string]*modelv1.Value

func capability(capabilityType string, limit *uint64, validSources ...string) *modelv1.CapabilityDefinition {
	return &modelv1.CapabilityDefinition{Type: capabilityType, Occurrences: &modelv1.Bounds{Max: limit}, ValidSourceNodeTypes: validSources}
}

func testTypes() *modelv1.Types {
	type capabilities = map[string]*modelv1.CapabilityDefinition
	return &modelv1.Types{
		Capability: map[string]*modelv1.Type{"Plug": {}, "FastPlug": {Ancestors: []string{"Plug"}}, "Shelf": {}},
		Node: map[string]*modelv1.Type{
			"Bare":   {},
			"Wide":   {Capabilities: capabilities{"plug": capability("Plug", nil)}},
			"Single": {Capabilities: capabilities{"plug": capability("Plug", proto.Uint64(1))}},
			"Double": {Ancestors: []string{"Single"}, Capabilities: capabilities{
				"plug": capability("Plug", proto.Uint64(1)), "fast": capability("FastPlug", proto.Uint64(2)),
			}},
			"Picky": {Capabilities: capabilities{"plug": capability("Plug", proto.Uint64(1), "Single"), "shelf": capability("Shelf", nil)}},
		},
	}
}

func sizeClause(test string, size int64) *modelv1.Value {
	return value.Call(test, value.Ref(&modelv1.Reference{Owner: query.Target, Name: "size"}), value.Int(size))
}

// host is a candidate that has some cpus.
func host(id string, cpus *modelv1.Value) *resolutionv1.Candidate {
	return &resolutionv1.Candidate{Id: id, Name: id, Type: "Wide", Capabilities: map[string]*modelv1.Capability{"plug": {Properties: amounts{"cpus": cpus}}}}
}

// packing asks for one relationship for each amount of cpus.
func packing(hosts []*resolutionv1.Candidate, cpus ...*modelv1.Value) *resolutionv1.Problem {
	request := &resolutionv1.Problem{Types: testTypes(), Candidates: append(hosts, &resolutionv1.Candidate{Id: "app", Name: "app", Type: "Bare"})}
	for i, amount := range cpus {
		request.Requirements = append(request.Requirements,
			&resolutionv1.Requirement{Source: "app", Name: fmt.Sprintf("r%03d", i), Allocation: amounts{"cpus": amount}})
	}
	return request
}

func hosts(count int, cpus int64) []*resolutionv1.Candidate {
	var all []*resolutionv1.Candidate
	for i := range count {
		all = append(all, host(fmt.Sprint("h", i), value.Int(cpus)))
	}
	return all
}

func times(count int, cpus int64) []*modelv1.Value {
	return slices.Repeat([]*modelv1.Value{value.Int(cpus)}, count)
}

func outcomes(t *testing.T, request *resolutionv1.Problem) []*resolutionv1.Outcome {
	t.Helper()
	solution, err := resolve.Local{}.Resolve(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return solution.GetOutcomes()
}

// wantTargets compares each requirement's target, or the code of its failure.
func wantTargets(t *testing.T, request *resolutionv1.Problem, want string) {
	t.Helper()
	var got []string
	for _, outcome := range outcomes(t, request) {
		got = append(got, outcome.GetBinding().GetTarget()+outcome.GetFailure().GetCode())
	}
	if got := strings.Join(got, " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAmountsAddExactly(t *testing.T) {
	one := func(cpus *modelv1.Value) []*resolutionv1.Candidate { return []*resolutionv1.Candidate{host("h", cpus)} }
	wantTargets(t, packing(one(value.Float(0.3)), value.Float(0.1), value.Float(0.2), value.Float(1e-12)), "h h unfulfilled-requirement")
	wantTargets(t, packing(one(value.Int(1<<60)), value.Int(1<<60-1), value.Int(1), value.Int(1)), "h h unfulfilled-requirement")
	wantTargets(t, packing(one(value.Int(1)), value.Int(-1), value.Text("some")), "invalid-allocation invalid-allocation")
}

func TestPlacesAndLeastUsed(t *testing.T) {
	candidates := hosts(3, 4)
	candidates[1].External, candidates[2].External = true, true
	candidates[1].Claims = []*resolutionv1.Claim{{Capability: "plug", Allocation: amounts{"cpus": value.Int(1)}}}
	request := packing(candidates, times(5, 2)...)
	wantTargets(t, request, "h0 h0 h2 h1 h2")
	for _, r := range request.GetRequirements() {
		r.Places = []resolutionv1.Place{external, internal}
	}
	wantTargets(t, request, "h2 h1 h2 h0 h0")
}

func TestPreferredTargets(t *testing.T) {
	request := packing(hosts(2, 1), times(2, 1)...)
	first, second := request.GetRequirements()[0], request.GetRequirements()[1]
	second.Preferred, second.Optional = "h0", true
	wantTargets(t, request, "h1 h0")
	first.Excluded = []string{"h1"}
	wantTargets(t, request, "h0 h1")
	first.Excluded, second.Preferred = nil, "gone"
	wantTargets(t, request, "h0 h1")
}

func enrolled(candidates []*resolutionv1.Candidate) []*resolutionv1.Candidate {
	for _, c := range candidates {
		c.External = true
	}
	return candidates
}

func TestAGroupIsPackedAroundADrainedTarget(t *testing.T) {
	candidates := enrolled(hosts(3, 4))
	candidates[0].Drained = true
	request := packing(candidates, value.Int(1), value.Int(1), value.Int(1), value.Int(4))
	r := request.GetRequirements()
	r[0].Preferred, r[1].Preferred, r[2].Preferred = "h0", "h1", "h2"
	r[0].Group, r[1].Group = "pair", "pair"
	wantTargets(t, request, "h0 h2 h2 h1")
	if reason := outcomes(t, request)[0].GetBinding().GetReason(); len(reason.GetRejected()) != 2 || reason.GetOthers() != 0 {
		t.Errorf("the reason is %v, want two rejected candidates and no other", reason)
	}
}

func TestPackingLeavesDisconnectedHostsForLast(t *testing.T) {
	candidates := enrolled(append(hosts(2, 10), host("away", value.Int(8))))
	candidates[2].Disconnected = true
	wantTargets(t, packing(candidates, value.Int(3), value.Int(3), value.Int(10)), "h1 h1 h0")
}

func TestNodeOnlyTakesNoCapability(t *testing.T) {
	request := packing(nil)
	request.Candidates = append(request.Candidates, &resolutionv1.Candidate{Id: "full", Type: "Single", Claims: []*resolutionv1.Claim{{Capability: "plug"}}})
	request.Requirements = []*resolutionv1.Requirement{{Source: "app", NodeOnly: true}, {Source: "app"}}
	wantTargets(t, request, "full unfulfilled-requirement")
}

func TestDecidesLargePackings(t *testing.T) {
	for name, test := range map[string]struct {
		request  *resolutionv1.Problem
		failures int
	}{
		"small before large": {packing(hosts(50, 10), slices.Concat(times(50, 3), times(50, 7))...), 0},
		"pigeonholes":        {packing(hosts(50, 10), slices.Concat(times(30, 6), times(30, 7))...), 10},
		"more than the sum":  {packing(hosts(50, 10), slices.Concat(times(100, 2), times(101, 3))...), 1},
	} {
		failures := 0
		for _, outcome := range outcomes(t, test.request) {
			if failure := outcome.GetFailure(); failure != nil {
				if failures++; failure.GetCode() != string(diag.UnfulfilledRequirement) {
					t.Fatalf("%s: %v", name, failure)
				}
			}
		}
		if failures != test.failures {
			t.Errorf("%s: %d failures, want %d", name, failures, test.failures)
		}
	}
}

func TestOptionalAtTheLimitIsAWarning(t *testing.T) {
	// Even amounts cannot fill odd capacities, which no bound of the search sees.
	var cpus []*modelv1.Value
	total := int64(0)
	for i := range int64(42) {
		cpus, total = append(cpus, value.Int(1000+2*i)), total+1000+2*i
	}
	request := packing([]*resolutionv1.Candidate{host("a", value.Int(total/2|1)), host("b", value.Int(total-(total/2|1)))}, cpus...)
	request.Requirements[0].Optional = true
	if got := outcomes(t, request)[0]; got.GetResult() != nil || got.GetWarning().GetCode() != string(diag.SearchLimit) {
		t.Errorf("got %v, want only a warning of the limit", got)
	}
}

func TestReasonListsTheNearest(t *testing.T) {
	request := packing(hosts(100, 1), value.Int(1))
	for i, c := range request.GetCandidates() {
		c.Properties = amounts{"size": value.Int(int64(i))}
	}
	request.Requirements[0].Clauses = []*modelv1.Value{sizeClause("greater_or_equal", 50), sizeClause("less_than", 52)}
	want := &modelv1.Reason{
		Summary: "it is a node with a capability, and passes the node filter; it is the first free match by name",
		Rejected: []*modelv1.Rejection{
			{Candidate: "h51", Clause: "it matches too, but comes later by name"},
			{Candidate: "h49", Clause: "it fails greater_or_equal(size, 50)", Actual: "size is 49"},
		},
		Others: 97,
	}
	if got := outcomes(t, request)[0].GetBinding().GetReason(); !proto.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARejectionSaysWhyAClauseCannotBeApplied(t *testing.T) {
	request := packing(hosts(1, 1), value.Int(1))
	request.Candidates[0].Properties = amounts{"size": value.Bool(true)}
	request.Requirements[0].Clauses = []*modelv1.Value{sizeClause("in_range", 1), sizeClause("equal", 1)}
	const want = `not "h0": it fails in_range(size, 1): size is true (in_range: `
	if got := outcomes(t, request)[0].GetFailure().GetRelated()[0].GetMessage(); !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want it to start with %s", got, want)
	}
}

func TestRefusesMalformedRequests(t *testing.T) {
	one := []*resolutionv1.Candidate{{Id: "a"}}
	for name, request := range map[string]*resolutionv1.Problem{
		"repeated id":    {Candidates: slices.Concat(one, one)},
		"unknown source": {Candidates: one, Requirements: []*resolutionv1.Requirement{{Source: "b"}}},
		"unknown target": {Candidates: one, Requirements: []*resolutionv1.Requirement{{Source: "a", Target: "b"}}},
	} {
		if _, err := (resolve.Local{}).Resolve(t.Context(), request); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%s: got %v, want an invalid request", name, err)
		}
	}
}

func BenchmarkResolve(b *testing.B) {
	type requirement = resolutionv1.Requirement
	filtered := func(test string, size int64) *requirement {
		return &requirement{Clauses: []*modelv1.Value{sizeClause(test, size)}}
	}
	for _, shape := range []struct {
		name        string
		requirement func(i, n int64) *requirement
	}{
		{"distinct", func(i, _ int64) *requirement { return filtered("equal", i) }},
		{"contended", func(_, _ int64) *requirement { return filtered("greater_or_equal", 0) }},
		{"ranges", func(i, _ int64) *requirement { return filtered("greater_or_equal", i) }},
		{"overbooked", func(i, n int64) *requirement { return filtered("greater_or_equal", (n+i)/2) }},
		{"unmatched", func(i, _ int64) *requirement { return filtered("equal", -1-i) }},
		{"displacing", func(i, n int64) *requirement {
			if i%2 == 0 {
				return &requirement{}
			}
			r := filtered("less_than", n/2)
			r.Optional = true
			return r
		}},
		{"group", func(_, _ int64) *requirement { return &requirement{Group: "all", CapabilityType: "Shelf"} }},
		{"amounts", func(i, n int64) *requirement {
			return &requirement{CapabilityType: "Shelf", Allocation: amounts{"cpus": value.Int(n + i)}}
		}},
	} {
		for _, n := range []int64{10_000, 100_000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				request := &resolutionv1.Problem{Types: testTypes(), Candidates: []*resolutionv1.Candidate{{Id: "source", Type: "Single", Withheld: []string{"plug"}}}}
				shelf := map[string]*modelv1.Capability{"shelf": {Properties: amounts{"cpus": value.Int(2 * n)}}}
				for i := range n {
					request.Candidates = append(request.Candidates,
						&resolutionv1.Candidate{Id: fmt.Sprintf("n%06d", i), Type: "Picky", Properties: amounts{"size": value.Int(i)}, Capabilities: shelf})
					r := shape.requirement(i, n)
					if r.Source = "source"; r.GetCapabilityType() == "" {
						r.CapabilityType = "Plug"
					}
					request.Requirements = append(request.Requirements, r)
				}
				for b.Loop() {
					if _, err := (resolve.Local{}).Resolve(b.Context(), request); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
