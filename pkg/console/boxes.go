package console

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

const (
	// mostUnfolded is how many instances of a template are drawn side by side.
	mostUnfolded = 6
	// linksInABox and failuresInAFold keep a box small.
	linksInABox     = 4
	failuresInAFold = 3
)

// box draws one node, or many instances of one template folded together.
type box struct {
	// The node, or the first of those that are folded.
	*instance
	Fold  *fold
	Links excerpt[boxLink]
	Boxes []*box

	members []*instance
	outer   *box
}

type fold struct {
	Count  int
	States []stateCount
	Failed []*instance
}

// boxLink is a relationship that the nesting does not show. That of a fold leads to a template.
type boxLink struct{ Requirement, Target string }

// Tone is that of the most urgent state in the box.
func (b *box) Tone() string {
	if b.Fold != nil {
		return b.Fold.States[0].Tone
	}
	return b.State.Tone
}

// foldedBoxes appends the boxes of some neighbours, each before those that it holds.
// What folded nodes hold is folded too.
func foldedBoxes(boxes []*box, nodes []*instance, outer *box) []*box {
	var templates []string
	groups := map[string][]*instance{}
	for _, n := range nodes {
		if groups[n.Template] == nil {
			templates = append(templates, n.Template)
		}
		groups[n.Template] = append(groups[n.Template], n)
	}
	for _, template := range templates {
		group, size := groups[template], 1
		if len(group) > mostUnfolded || outer != nil && len(outer.members) > 1 {
			size = len(group)
		}
		for members := range slices.Chunk(group, size) {
			b := &box{instance: members[0], members: members, outer: outer}
			var held []*instance
			for _, n := range members {
				held = append(held, n.children...)
			}
			boxes = foldedBoxes(append(boxes, b), held, b)
		}
	}
	return boxes
}

// chosenBoxes appends a box for each chosen node and for those around it, each before those that it holds.
func chosenBoxes(boxes []*box, nodes []*instance, outer *box, chosen func(*instance) bool) []*box {
	for _, n := range nodes {
		b, before := &box{instance: n, members: []*instance{n}, outer: outer}, len(boxes)
		boxes = chosenBoxes(append(boxes, b), n.children, b, chosen)
		if len(boxes) == before+1 && !chosen(n) {
			boxes = boxes[:before]
		}
	}
	return boxes
}

// draw fills one page's boxes in, and returns the outermost.
func (f *forest) draw(page []*box) []*box {
	var outermost []*box
	drawn := map[*box]bool{}
	var place func(*box)
	place = func(b *box) {
		if drawn[b] {
			return
		}
		drawn[b] = true
		f.fill(b)
		if b.outer == nil {
			outermost = append(outermost, b)
			return
		}
		place(b.outer)
		b.outer.Boxes = append(b.outer.Boxes, b)
	}
	for _, b := range page {
		place(b)
	}
	return outermost
}

func (f *forest) fill(b *box) {
	if len(b.members) > 1 {
		b.Fold = &fold{Count: len(b.members), States: countStates(b.members)}
	}
	var links []boxLink
	seen := map[boxLink]bool{}
	for _, n := range b.members {
		if b.Fold != nil && n.FailedStep != "" && len(b.Fold.Failed) < failuresInAFold {
			b.Fold.Failed = append(b.Fold.Failed, n)
		}
		for _, r := range f.graph.Outgoing(n.ID) {
			if link, ok := f.link(n, r, b.Fold != nil); ok && !seen[link] {
				seen[link], links = true, append(links, link)
			}
		}
	}
	b.Links = excerptOf(links, linksInABox)
}

func (f *forest) link(source *instance, r *modelv1.Relationship, folded bool) (boxLink, bool) {
	switch target := f.byID[r.GetTarget()]; {
	case target == nil, target == source.parent && schema.Derives(f.graph.Model().GetTypes().GetRelationship(), r.GetType(), normative.HostedOn):
		return boxLink{}, false
	case folded:
		return boxLink{r.GetRequirement(), target.Template}, true
	default:
		return boxLink{r.GetRequirement(), target.ID}, true
	}
}
