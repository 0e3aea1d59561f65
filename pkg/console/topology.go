package console

import (
	"net/url"
	"strconv"
	"strings"

	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// nodeFilter chooses nodes. With the zero value all are shown, and folded.
type nodeFilter struct {
	// Text is part of an id or of a type's name, in any case.
	Text            string
	State, Template string
}

func (f nodeFilter) matches(n *instance) bool {
	text := strings.ToLower(f.Text)
	return (f.State == "" || f.State == n.State.Word) && (f.Template == "" || f.Template == n.Template) &&
		(strings.Contains(strings.ToLower(n.ID), text) || strings.Contains(strings.ToLower(n.Type), text))
}

// shows adds what a match holds, unless a state was asked for.
func (f nodeFilter) shows(n *instance) bool {
	return f.matches(n) || f.State == "" && n.parent != nil && f.shows(n.parent)
}

type topologyPage struct {
	Project        string
	Filter         nodeFilter
	Filtered       bool
	Total, Matches int
	States         []stateCount
	Boxes          []*box
	// Pages count from 1. Previous and Next are 0 at the ends.
	Page, Pages, Previous, Next int
}

func loadTopology(v *visit) (any, error) {
	described, err := v.Orchestrator.Describe(v.Context(), &orchestratorv1.DescribeRequest{Name: v.Name})
	if err != nil {
		return nil, err
	}
	page := newTopologyPage(newForest(described.GetModel(), described.GetStatus()), v.URL.Query())
	page.Project = v.Project
	return page, nil
}

func newTopologyPage(f *forest, query url.Values) *topologyPage {
	filter := nodeFilter{Text: strings.TrimSpace(query.Get("q")), State: query.Get("state"), Template: query.Get("template")}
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
	asked, _ := strconv.Atoi(query.Get("page")) // What is no number leads to the first page.
	p.Pages = max(1, (len(boxes)+boxesOnAPage-1)/boxesOnAPage)
	p.Page = min(max(asked, 1), p.Pages)
	p.Previous, p.Next = p.Page-1, (p.Page+1)%(p.Pages+1)
	boxes, _ = firstFew(boxes[(p.Page-1)*boxesOnAPage:], boxesOnAPage)
	p.Boxes = f.draw(boxes)
	return p
}
