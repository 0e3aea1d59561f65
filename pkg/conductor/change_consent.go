package conductor

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/change"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// refused returns the nodes that a change would replace or remove without leave.
func (c *changer) refused(o *outcome) (ids []string) {
	destructive := change.Destructive(o.difference)
	if c.request.GetAllowReplace() || len(destructive) == 0 {
		return nil
	}
	graph := topology.New(c.stands.GetModel())
	for _, node := range destructive {
		scaledIn := node.GetKind() == modelv1.ChangeKind_CHANGE_KIND_REMOVED && goesWith(graph, node.GetId(), c.request.GetScale().GetCounts())
		if !scaledIn && (!node.GetHealing() || c.request.GetHeal() == nil) {
			ids = append(ids, node.GetId())
		}
	}
	return ids
}

// goesWith reports whether a node is of a scaled template, or is there only for the sake of one that is.
func goesWith(graph *topology.Graph, id string, scaled map[string]uint32) bool {
	seen := map[string]bool{}
	for open := []string{id}; len(open) > 0; open = open[1:] {
		node := graph.Node(open[0])
		if node == nil || seen[node.GetId()] {
			continue
		}
		if _, ok := scaled[node.GetTemplate()]; ok {
			return true
		}
		seen[node.GetId()] = true
		open = append(open, graph.Host(node.GetId()).GetId(), node.GetInside(), graph.Relationship(node.GetMadeFor()).GetSource())
	}
	return false
}

// fingerprint names a change of one state, and refuses it if another was expected. It
// is keyed, as a plain digest would let its reader test guesses at secrets.
func (c *changer) fingerprint(o *outcome) (string, error) {
	text := fmt.Appendf(nil, "change %s %d", c.d.Revision().GetUid(), c.d.Events())
	for _, message := range []proto.Message{source.Definitions(o.pkg), withoutReasons(o.model), withoutReasons(o.plan), o.difference} {
		_, sum, err := digest.Marshal(message)
		if err != nil {
			return "", err
		}
		text = append(text, " "+sum...)
	}
	fingerprint := c.store.Key().Name(string(text))
	switch expected := c.request.GetExpect(); {
	case expected == "" || expected == fingerprint:
		return fingerprint, nil
	case len(c.request.GetSaved()) > 0:
		return "", stale("the deployment, or what it draws on, has changed since")
	}
	return "", fault.Newf(fault.ErrRefused, "%q, or what it draws on, has changed since the difference was shown, so nothing was done; try again", c.name.Name)
}

// changesNothing reports that a revision would be the current one over again.
func (c *changer) changesNothing(o *outcome) bool {
	current, before, difference := c.d.Revision(), c.intent.before, o.difference
	if len(difference.GetNodes())+len(difference.GetRelationships())+len(difference.GetOthers()) > 0 ||
		outcomeOf(c.d) != modelv1.RunState_RUN_STATE_SUCCEEDED || c.request.GetRollback() != nil && c.intent.from != numberOf(current) {
		return false
	}
	return slices.Equal(inputNames(o.asked.GetInputs()), inputNames(before.GetInputs())) &&
		maps.EqualFunc(o.model.GetInputs(), c.d.Model().GetInputs(), value.Equal) &&
		maps.Equal(o.asked.GetCounts(), before.GetCounts()) &&
		proto.Equal(withoutReasons(o.options), withoutReasons(current.GetOptions()))
}
