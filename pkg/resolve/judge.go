package resolve

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
)

// Judge tests one clause on one node, at the capability to be bound if there is
// one. It says why the clause fails, and whether that concerns a secret. If the
// clause holds, why is empty.
func Judge(types *modelv1.Types, node *resolutionv1.Candidate, capability string, clause *modelv1.Value) (why string, sensitive bool) {
	f, s := newFilter(types), &slot{candidate: &candidate{Candidate: node}, capability: capability}
	if f.holds(s, clause) {
		return "", false
	}
	e := f.explain(s, clause, f.obstacle())
	return e.String(), e.sensitive
}
