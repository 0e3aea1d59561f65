package resolve_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func capability(capabilityType string, limit *uint64, validSources ...string) *modelv1.CapabilityDefinition {
	return &modelv1.CapabilityDefinition{Type: capabilityType, Occurrences: &modelv1.Bounds{Max: limit}, ValidSourceNodeTypes: validSources}
}

func testTypes() *modelv1.Types {
	type capabilities = map[string]*modelv1.CapabilityDefinition
	return &modelv1.Types{
		Capability: map[string]*modelv1.Type{"Plug": {}, "FastPlug": {Ancestors: []string{"Plug"}}, "Shelf": {}},
		Node: map[string]*modelv1.Type{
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

func drawRequest(t *rapid.T) *resolutionv1.Problem {
	request := &resolutionv1.Problem{Types: testTypes()}
	var ids []string
	for i := range rapid.IntRange(1, 5).Draw(t, "nodes") {
		c := &resolutionv1.Candidate{Id: fmt.Sprint("n", i), Type: rapid.SampledFrom([]string{"Single", "Double", "Picky"}).Draw(t, "type")}
		if size := rapid.Int64Range(0, 3).Draw(t, "size"); size > 0 {
			c.Properties = map[string]*modelv1.Value{"size": value.Int(size)}
		}
		if rapid.IntRange(0, 7).Draw(t, "taken") == 7 {
			c.Claims = []*resolutionv1.Claim{{Capability: "plug"}}
		}
		ids, request.Candidates = append(ids, c.GetId()), append(request.Candidates, c)
	}
	for i := range rapid.IntRange(1, 7).Draw(t, "requirements") {
		r := &resolutionv1.Requirement{
			Name:           fmt.Sprint("r", i),
			Source:         rapid.SampledFrom(ids).Draw(t, "source"),
			NodeType:       rapid.SampledFrom([]string{"", "", "Single"}).Draw(t, "node type"),
			CapabilityType: rapid.SampledFrom([]string{"Plug", "Plug", "Plug", "FastPlug", "Shelf"}).Draw(t, "capability type"),
		}
		switch rapid.IntRange(0, 5).Draw(t, "kind") {
		case 4:
			r.Optional = true
		case 5:
			r.Target = rapid.SampledFrom(ids).Draw(t, "target")
		}
		if test := rapid.SampledFrom([]string{"", "equal", "less_or_equal"}).Draw(t, "test"); test != "" {
			r.Clauses = []*modelv1.Value{sizeClause(test, rapid.Int64Range(1, 3).Draw(t, "operand"))}
		}
		request.Requirements = append(request.Requirements, r)
	}
	return request
}

type seat struct{ node, capability string }

// oracle judges a request by trying everything, with none of the resolver's code.
type oracle struct {
	request *resolutionv1.Problem
	room    map[seat]int
}

func newOracle(request *resolutionv1.Problem) oracle {
	o := oracle{request, map[seat]int{}}
	for _, c := range request.GetCandidates() {
		for name, d := range request.GetTypes().GetNode()[c.GetType()].GetCapabilities() {
			room := len(request.GetRequirements())
			if d.GetOccurrences().Max != nil {
				if room = int(d.GetOccurrences().GetMax()); name == "plug" {
					room -= len(c.GetClaims())
				}
			}
			o.room[seat{c.GetId(), name}] = room
		}
	}
	return o
}

func (o oracle) seats(r *resolutionv1.Requirement) []seat {
	is := func(actual, wanted string) bool {
		return wanted == "" || actual == wanted || actual == "Double" && wanted == "Single" || actual == "FastPlug" && wanted == "Plug"
	}
	candidates := o.request.GetCandidates()
	source := candidates[slices.IndexFunc(candidates, func(c *resolutionv1.Candidate) bool { return c.GetId() == r.GetSource() })]
	var seats []seat
	for _, c := range candidates {
		suits := c != source && is(c.GetId(), r.GetTarget()) && is(c.GetType(), r.GetNodeType())
		for _, clause := range r.GetClauses() {
			size, operand := c.GetProperties()["size"].GetInteger(), clause.GetCall().GetArguments()[1].GetInteger()
			suits = suits && size > 0 && (size == operand || size < operand && clause.GetCall().GetFunction() != "equal")
		}
		for name, d := range o.request.GetTypes().GetNode()[c.GetType()].GetCapabilities() {
			valid := d.GetValidSourceNodeTypes()
			if suits && is(d.GetType(), r.GetCapabilityType()) && (valid == nil || is(source.GetType(), valid[0])) {
				seats = append(seats, seat{c.GetId(), name})
			}
		}
	}
	return seats
}

// weight makes one mandatory requirement worth more than all the optional ones.
func weight(r *resolutionv1.Requirement) int {
	if r.GetOptional() {
		return 1
	}
	return 100
}

func (o oracle) best(requirements []*resolutionv1.Requirement) int {
	if len(requirements) == 0 {
		return 0
	}
	best := o.best(requirements[1:])
	for _, s := range o.seats(requirements[0]) {
		if o.room[s] > 0 {
			o.room[s]--
			best = max(best, weight(requirements[0])+o.best(requirements[1:]))
			o.room[s]++
		}
	}
	return best
}

func TestFulfilsAsMuchAsBruteForce(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		request := drawRequest(rt)
		response, err := resolve.Local{}.Resolve(t.Context(), request)
		if err != nil {
			rt.Fatal(err)
		}
		o := newOracle(request)
		want, got := o.best(request.GetRequirements()), 0
		for i, outcome := range response.GetOutcomes() {
			r, binding := request.GetRequirements()[i], outcome.GetBinding()
			if binding == nil {
				if (outcome.GetFailure() == nil) != r.GetOptional() {
					rt.Fatalf("%s is unbound with the outcome %v", r.GetName(), outcome)
				}
				continue
			}
			s := seat{binding.GetTarget(), binding.GetCapability()}
			if o.room[s]--; o.room[s] < 0 || !slices.Contains(o.seats(r), s) {
				rt.Fatalf("%s may not be bound to %v", r.GetName(), s)
			}
			got += weight(r)
		}
		if got != want {
			rt.Fatalf("fulfilled requirements weigh %d, want %d", got, want)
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
	for _, shape := range []struct {
		name   string
		clause func(i int64) *modelv1.Value
	}{
		{"distinct", func(i int64) *modelv1.Value { return sizeClause("equal", i) }},
		{"contended", func(int64) *modelv1.Value { return sizeClause("greater_or_equal", 0) }},
		{"overbooked", func(i int64) *modelv1.Value { return sizeClause("equal", i/2) }},
		{"unmatched", func(i int64) *modelv1.Value { return sizeClause("equal", -1-i) }},
	} {
		for _, n := range []int64{10_000, 100_000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				request := &resolutionv1.Problem{Types: testTypes()}
				for i := range n {
					id := fmt.Sprint("n", i)
					request.Candidates = append(request.Candidates,
						&resolutionv1.Candidate{Id: id, Type: "Single", Properties: map[string]*modelv1.Value{"size": value.Int(i)}})
					request.Requirements = append(request.Requirements,
						&resolutionv1.Requirement{Source: id, Clauses: []*modelv1.Value{shape.clause((i + 1) % n)}})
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
