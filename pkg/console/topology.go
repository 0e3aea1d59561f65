package console

import (
	"net/url"

	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// nodeFilter chooses nodes. With the zero value all are shown, and folded.
type nodeFilter struct {
	// Text is sought in ids and in the names of types.
	Text            search
	State, Template string
}

func (f nodeFilter) matches(n *instance) bool {
	return (f.State == "" || f.State == n.State.Word) && (f.Template == "" || f.Template == n.Template) && f.Text.finds(n.ID, n.Type)
}

// shows adds what a match holds, unless a state was asked for.
func (f nodeFilter) shows(n *instance) bool {
	return f.matches(n) || f.State == "" && n.parent != nil && f.shows(n.parent)
}

type topologyPage struct {
	Filter         nodeFilter
	Filtered       bool
	Total, Matches int
	States         []stateCount
	// Boxes has the outermost. A page does not count the hosts that it repeats from the one before.
	Boxes paged[*box]
}

func loadTopology(v *visit) (any, error) {
	described, err := v.describe(&orchestratorv1.DescribeRequest{Name: v.Name})
	if err != nil {
		return nil, err
	}
	return newTopologyPage(newForest(described.GetModel(), described.GetStatus()), v.URL.Query()), nil
}

func newTopologyPage(f *forest, query url.Values) *topologyPage {
	filter := nodeFilter{Text: searchOf(query), State: query.Get("state"), Template: query.Get("template")}
	p := &topologyPage{Filter: filter, Filtered: filter != nodeFilter{}, Total: len(f.all), States: countStates(f.all)}
	for _, n := range f.all {
		if filter.matches(n) {
			p.Matches++
		}
	}
	var boxes []*box
	if p.Filtered {
		boxes = chosenBoxes(nil, f.roots, nil, filter.shows)
	} else {
		boxes = foldedBoxes(nil, f.roots, nil)
	}
	p.Boxes = pageOf(boxes, pageSize, query)
	p.Boxes.Shown = f.draw(p.Boxes.Shown)
	return p
}
