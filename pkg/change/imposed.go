package change

import (
	"cmp"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// heal has nodes rebuilt, and marks all that goes down with them.
func (c *comparison) heal(ids []string) {
	if len(ids) == 0 {
		return
	}
	for _, id := range ids {
		if s := c.byID[id]; s != nil {
			c.replace(s, &modelv1.Cause{Subject: "it is to be healed", Range: s.at()})
		}
	}
	lost := map[string]bool{}
	for queue := slices.Clone(ids); len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !lost[id] {
			lost[id] = true
			for dependant := range c.before.borneBy(id) {
				queue = append(queue, dependant)
			}
		}
	}
	for _, s := range slices.Concat(c.subjects, c.gone) {
		s.healing = s.healing || lost[s.oldNode.GetId()] || lost[s.oldLink.GetSource()] || lost[s.oldLink.GetTarget()]
	}
}

// takeOverOwed adds what a superseded update had still to run.
func (c *comparison) takeOverOwed() {
	for _, owed := range c.record.GetOwed() {
		s, role := c.byID[cmp.Or(c.renamed[owed.GetOwner()], owed.GetOwner())], owed.GetOperation()
		if s == nil || !s.stays() || !s.has(role) && role != roleStart && role != rolePlace {
			continue
		}
		cause := &modelv1.Cause{Subject: "an earlier update had yet to run " + role, Range: s.at()}
		if role == roleCreate {
			c.replace(s, cause)
			continue
		}
		// Whatever it was waiting to see may have changed in that run, which this one cannot tell.
		c.rerun(s, role)
		s.explain(cause)
	}
}
