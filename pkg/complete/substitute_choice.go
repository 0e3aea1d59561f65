package complete

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// maxTemplatesShown is how many substitutes a diagnostic or a choice lists.
const maxTemplatesShown = 5

// offer is a substitute for a node type or for one of its ancestors.
type offer struct {
	*modelv1.Template
	// distance counts the steps from the node's type up to the substitute's.
	distance int
}

func (o offer) file() string { return o.GetSubstitution().GetRange().GetFile() }

// refusal is why an offer is not taken.
type refusal struct {
	offer
	verdict
}

// offersFor returns the substitutes for a node type, those for the nearest type first.
func (c *completion) offersFor(t *modelv1.Type) []offer {
	offers, known := c.offers[t]
	if known {
		return offers
	}
	for _, template := range c.substitutes {
		if name := template.GetSubstitution().GetNodeType(); schema.Derives(c.types.GetNode(), t.GetName(), name) {
			offers = append(offers, offer{template, len(t.GetAncestors()) - len(c.types.GetNode()[name].GetAncestors())})
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.file(), b.file()))
	})
	put(&c.offers, t, offers)
	return offers
}

// chooseSubstitute returns the template that is to stand in for a node. It is nil
// after an error, or if there is none and a later directive takes over.
func (c *completer) chooseSubstitute(e *entity) (*modelv1.Template, *modelv1.Substitute) {
	if c.createdInstead(e) {
		return nil, nil
	}
	var passed []offer
	var refused []refusal
	for _, o := range c.offersFor(e.typ) {
		if len(passed) > 0 && o.distance > passed[0].distance {
			why := fmt.Sprintf("it is for %s, which is further from the node's type", o.GetSubstitution().GetNodeType())
			refused = append(refused, refusal{o, verdict{why: why}})
			continue
		}
		switch v, ok := c.judgeNode(e, o.GetSubstitution().GetFilter(), &completer{completion: c.completion, template: o.Template}); {
		case !ok:
			return nil, nil
		case v.failed > 0:
			refused = append(refused, refusal{o, v})
		default:
			passed = append(passed, o)
		}
	}
	slices.SortStableFunc(refused, func(a, b refusal) int { return cmp.Compare(a.failed, b.failed) })
	switch kept, ok := c.standingSubstitute(e); {
	case ok && (len(passed) != 1 || passed[0] != kept):
		choice := explainChoice(kept, nil)
		choice.Reason += "; it was the substitute before"
		return kept.Template, choice
	case len(passed) == 1:
		return passed[0].Template, explainChoice(passed[0], refused)
	case len(passed) > 1:
		c.reportAmbiguous(e, passed)
	case e.fallback() != "create":
		c.reportNoSubstitute(e, refused)
		if e.fallback() != "" {
			c.diagnostics.Errorf(diag.Unsupported, e.template.GetRange(), `%s cannot fall back on %q: only "create" may follow "substitute"`, e, e.fallback())
		}
	}
	return nil, nil
}

func explainChoice(chosen offer, refused []refusal) *modelv1.Substitute {
	mappings := chosen.GetSubstitution()
	choice := &modelv1.Substitute{Template: chosen.file(), Range: mappings.GetRange(), Reason: "it stands in for " + mappings.GetNodeType()}
	if mappings.GetFilter() != nil {
		choice.Reason += ", and the node passes its substitution filter"
	}
	for _, r := range refused[:min(len(refused), maxTemplatesShown)] {
		choice.Rejected = append(choice.Rejected, &modelv1.RejectedSubstitute{
			Template: r.file(), Range: cmp.Or(r.at, r.GetSubstitution().GetRange()), Reason: r.why,
		})
	}
	choice.MoreRejected = uint32(len(refused) - len(choice.GetRejected()))
	return choice
}

func (c *completer) reportAmbiguous(e *entity, passed []offer) {
	finding := c.diagnostics.Errorf(diag.AmbiguousSubstitute, e.template.GetRange(), "%d templates can substitute %s", len(passed), e).
		Hintf("give them substitution filters that tell them apart, or keep only one")
	for _, o := range passed[:min(len(passed), maxTemplatesShown)] {
		finding.Relatedf(o.GetSubstitution().GetRange(), "%s can", o.file())
	}
}

func (c *completer) reportNoSubstitute(e *entity, refused []refusal) {
	finding := c.diagnostics.Errorf(diag.NoSubstitute, e.template.GetRange(), "nothing substitutes %s, of type %s", e, e.typ.GetName())
	for _, r := range refused[:min(len(refused), maxTemplatesShown)] {
		finding.Relatedf(r.at, "not %s: %s", r.file(), r.why).Sensitive(r.sensitive)
	}
	if len(refused) > 0 {
		return
	}
	finding.Hintf("import a template with substitution mappings for that type, or put one in the catalog")
	shown := 0
	for _, template := range c.substitutes {
		if m := template.GetSubstitution(); shown < maxTemplatesShown && schema.Derives(c.types.GetNode(), m.GetNodeType(), e.typ.GetName()) {
			finding.Relatedf(m.GetRange(), "not %s: it is only for the derived type %s", m.GetRange().GetFile(), m.GetNodeType())
			shown++
		}
	}
}
