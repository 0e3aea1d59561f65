package complete

import "cmp"

// firmness ranks links by how little is lost by fixing their targets early.
type firmness int

const (
	// A forced link has one possible target.
	forced firmness = iota
	chosen
	dispensable
)

func (l *link) firmness() firmness {
	switch {
	case l.request.GetTarget() != "":
		return forced
	case !l.request.GetOptional():
		return chosen
	}
	return dispensable
}

// round is one call to the resolver.
//
// A target that is fixed may use up capacity that a link which is not ready turns
// out to need. So until the last round, a choice is fixed only if something waits
// for it and nothing waits for a firmer link. The rest are sent again.
type round struct {
	last bool
	// due is the firmness of the links that are fixed if something waits for them.
	due firmness
}

func newRound(batch []*entity) round {
	r := round{last: true, due: dispensable}
	for _, l := range batch {
		if len(l.binding.waiters) > 0 {
			r.last, r.due = false, min(r.due, l.firmness())
		}
	}
	return r
}

func (r round) fixes(l *entity) bool {
	return r.last || l.firmness() == forced || l.firmness() == r.due && len(l.binding.waiters) > 0
}

// remark follows the name of a link's source where a later round finds no room.
func (r round) remark(l *entity) string {
	if r.last || l.firmness() == forced {
		return ""
	}
	return " (bound in an earlier round)"
}

// inTurn orders links by source and then by name, not as the file lists them.
func inTurn(a, b *entity) int {
	if a.source != b.source {
		return a.position - b.position
	}
	return cmp.Or(cmp.Compare(a.requirement.GetName(), b.requirement.GetName()), a.position-b.position)
}
