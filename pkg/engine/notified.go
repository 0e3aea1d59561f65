package engine

import (
	"slices"
	"strings"

	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// maxReactions is how many notifications are remembered, so that a repeat gets the same answer.
const maxReactions = 200

func (d *Deployment) applyNotified(notified *enginev1.Notified) {
	a := &d.agenda
	for _, assignment := range notified.GetAssignments() {
		key := topology.AttributeOf(assignment.GetTarget())
		if was, ending := d.endingLife(key.Owner); ending {
			key.Owner = was
			d.change.undone[key] = assignment.GetValue()
		} else {
			d.attributes[key] = assignment.GetValue()
		}
	}
	a.reactions = append(a.reactions[max(0, len(a.reactions)+1-maxReactions):], notified.GetReaction())
	for key, series := range notified.GetSeries() {
		if a.series[key] = series; len(series.GetSamples()) == 0 {
			delete(a.series, key)
		}
	}
}

// endingLife reports whether a change is still to replace something. What is said of it
// until then, such as that it is unwell, must not pass to its new life.
func (d *Deployment) endingLife(id string) (was string, ending bool) {
	if d.change == nil || d.change.coming[id].GetKind() != replaced {
		return "", false
	}
	return d.origin(id)
}

func (a *agenda) reactionTo(id string) *modelv1.Reaction {
	if i := slices.IndexFunc(a.reactions, func(r *modelv1.Reaction) bool { return r.GetId() == id }); i >= 0 {
		return a.reactions[i]
	}
	return nil
}

// seriesKey names a trigger's evaluations for a node or, with no node, its firings.
func seriesKey(trigger, node string) string { return node + " " + trigger }

// stillWatched returns those of an earlier run's series whose triggers and nodes this model has.
func (d *Deployment) stillWatched(earlier map[string]*enginev1.Series) map[string]*enginev1.Series {
	names := map[string]bool{}
	for name := range d.triggers() {
		names[name] = true
	}
	kept := map[string]*enginev1.Series{}
	for key, series := range earlier {
		if node, name, _ := strings.Cut(key, " "); names[name] && (node == "" || d.graph.Node(node) != nil) {
			kept[key] = series
		}
	}
	return kept
}
