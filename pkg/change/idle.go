package change

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// compareLimits reports what bears on how an operation runs, and not on what it does.
func (c *comparison) compareLimits(s *subject, old, duty plan.Duty) {
	was, is := old.Operation.GetImplementation(), duty.Operation.GetImplementation()
	note := func(differs bool, what string) {
		if differs {
			s.explain(&modelv1.Cause{Subject: what + " of " + duty.String(), Effect: "it holds from the next time that runs", Range: is.GetRange()})
		}
	}
	before, after := plan.ProcessorOf(was), plan.ProcessorOf(is)
	note(was.GetTimeout().AsDuration() != is.GetTimeout().AsDuration(), "the timeout")
	note(was.GetRetries() != is.GetRetries(), "the retries")
	note(before != nil && after != nil && (before.GetPool() != after.GetPool() || before.GetNode() != after.GetNode() ||
		before.GetTemplate() != after.GetTemplate() || len(c.differing(before.GetInputs(), after.GetInputs())) > 0), "the processor")
}

// compareIdleOperations reports changes to the operations that no change runs, such as delete or backup.
func (c *comparison) compareIdleOperations(s *subject, before, after map[string]*modelv1.Interface, oldDuties []plan.Duty) {
	isDuty := func(duties []plan.Duty, operation *modelv1.Operation) bool {
		return slices.ContainsFunc(duties, func(d plan.Duty) bool { return d.Operation == operation })
	}
	compare := func(iface string, was, is map[string]*modelv1.Operation) {
		for _, name := range namesOf(was, is) {
			old := plan.Duty{Interface: iface, Name: name, Operation: was[name]}
			if !isDuty(oldDuties, was[name]) && !isDuty(s.duties, is[name]) {
				c.compareIdleOperation(s, old, is[name])
			}
		}
	}
	for _, iface := range namesOf(before, after) {
		compare(iface, before[iface].GetOperations(), after[iface].GetOperations())
		compare(iface, before[iface].GetNotifications(), after[iface].GetNotifications())
	}
}

func (c *comparison) compareIdleOperation(s *subject, old plan.Duty, operation *modelv1.Operation) {
	if c.isOutdated(s, old) {
		if old.Operation = asLastSeen(old.Operation, operation); old.Operation == nil {
			return
		}
	}
	switch {
	case old.Operation == nil:
		s.explain(&modelv1.Cause{Subject: old.String() + " is new", Effect: runsNothing, Range: operation.GetRange()})
	case operation == nil:
		s.explain(&modelv1.Cause{Subject: old.String() + " is gone", Effect: runsNothing, Range: s.at()})
	default:
		for _, r := range c.operationChanges(old.Operation, operation, c.record.EditionOf(s.oldID())) {
			r.cause.Subject, r.cause.Effect = r.cause.GetSubject()+" of "+old.String(), runsNothing
			s.explain(r.cause)
			s.read[r.values] = true
		}
		c.compareLimits(s, old, plan.Duty{Interface: old.Interface, Name: old.Name, Operation: operation})
	}
}
