package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// maxRulesShown keeps the report of a long cycle short.
const maxRulesShown = 12

// link is an edge of a cycle, with the vertex that waits.
type link struct {
	from *vertex
	edge
}

// reportDeadlock prints the shortest cycle through a vertex, with the line of each rule in it.
func (p *planner) reportDeadlock(inCycle *vertex) {
	rules := slices.DeleteFunc(shortestCycle(inCycle), func(l link) bool {
		// What orders one node's own steps goes without saying.
		return l.why == nil || l.from.node == l.on.node && l.why.isPlace()
	})
	// Start from the same rule wherever the search came in.
	first := slices.Index(rules, slices.MinFunc(rules, func(a, b link) int {
		return cmp.Or(cmp.Compare(a.from.node.GetId(), b.from.node.GetId()), cmp.Compare(a.from.id, b.from.id))
	}))
	rules = slices.Concat(rules[first:], rules[:first])
	shown := rules[:min(len(rules), maxRulesShown)]

	var names []string
	for _, rule := range shown {
		names = append(names, rule.from.node.GetId())
	}
	if len(shown) < len(rules) {
		names = append(names, fmt.Sprintf("(%d more)", len(rules)-len(shown)))
	}
	names = append(slices.Compact(names), names[0])

	kind, hint := "dependency cycle", "remove one of these requirements, or give its relationship a state_wait that waits for less"
	if slices.ContainsFunc(rules, func(l link) bool { return !p.isPlainDependency(l) }) {
		kind, hint = "deadlock", "remove or loosen one of these waits"
	}
	if inCycle.undoes != nil {
		kind += " in the teardown"
	}
	finding := p.diagnostics.Errorf(diag.Deadlock, p.locate(rules[0]), "%s: %s", kind, strings.Join(names, " -> ")).Hintf("%s", hint)
	for _, rule := range shown {
		finding.Relatedf(p.locate(rule), "%s", p.explain(rule))
		if wait := rule.why.stateWait; wait != nil {
			finding.Relatedf(wait.GetRange(), "by this state_wait")
		}
	}
}

func (p *planner) isPlainDependency(l link) bool {
	return l.why.stateWait != nil && p.topology.Relationship(l.why.subject).GetStateWaits() == nil
}

// locate returns the requirement or the input behind a link.
func (p *planner) locate(l link) *modelv1.Range {
	if l.why.stateWait != nil {
		return cmp.Or(p.topology.Relationship(l.why.subject).GetRange(), l.from.node.GetRange())
	}
	return cmp.Or(l.why.at, l.from.node.GetRange())
}

func (p *planner) explain(l link) string {
	why := l.why
	switch {
	case why.mirrored && why.rule == modelv1.WaitRule_WAIT_RULE_DATA:
		return fmt.Sprintf("%s outlasts %s, which read %s", l.from.node.GetId(), l.on.node.GetId(), why.subject)
	case why.mirrored:
		return fmt.Sprintf("%s is torn down after %s, because of %s", l.from.node.GetId(), l.on.node.GetId(), why.subject)
	case why.stateWait != nil:
		return fmt.Sprintf("%s stays %s until %s is %s", l.from.node.GetId(), StateName(why.stateWait.GetReaches()),
			l.on.node.GetId(), StateName(why.stateWait.GetWaitOther()))
	case why.rule == modelv1.WaitRule_WAIT_RULE_DATA:
		return fmt.Sprintf("%s reads %s, which %s sets", l.from.id, why.subject, l.on.id)
	case why.rule == modelv1.WaitRule_WAIT_RULE_PROCESSOR:
		return fmt.Sprintf("%s waits for %s, because of the processor %s", l.from.id, l.on.id, why.subject)
	case why.rule == modelv1.WaitRule_WAIT_RULE_CHANGE, why.rule == modelv1.WaitRule_WAIT_RULE_ROLLING:
		return fmt.Sprintf("%s waits for %s in this change", l.from.id, l.on.id)
	case why.rule == modelv1.WaitRule_WAIT_RULE_LATE_HOST:
		return fmt.Sprintf("%s runs on the host that %s chooses", l.from.id, l.on.id)
	case why.rule == modelv1.WaitRule_WAIT_RULE_SUBSTITUTION && l.from.node.GetId() == why.subject:
		return fmt.Sprintf("%s is not %s until %s, which is inside it, is", why.subject, StateName(l.from.state), l.on.node.GetId())
	case why.rule == modelv1.WaitRule_WAIT_RULE_SUBSTITUTION:
		return fmt.Sprintf("%s is inside %s, and waits with it", l.from.node.GetId(), why.subject)
	case why.rule == modelv1.WaitRule_WAIT_RULE_STORAGE:
		return fmt.Sprintf("%s waits until its host has attached %s", l.from.node.GetId(), p.topology.Relationship(why.subject).GetTarget())
	default:
		return fmt.Sprintf("%s is added once %s is started", why.subject, l.on.node.GetId())
	}
}

// shortestCycle searches breadth first from a vertex that waits for itself.
func shortestCycle(start *vertex) []link {
	reachedBy := map[*vertex]link{}
	for queue := []*vertex{start}; reachedBy[start].from == nil; queue = queue[1:] {
		for _, wait := range queue[0].waits {
			if reachedBy[wait.on].from == nil {
				reachedBy[wait.on] = link{queue[0], wait}
				queue = append(queue, wait.on)
			}
		}
	}
	cycle := []link{reachedBy[start]}
	for from := cycle[0].from; from != start; from = reachedBy[from].from {
		cycle = append(cycle, reachedBy[from])
	}
	slices.Reverse(cycle)
	return cycle
}
