package diagram

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// colour is a fill and a line. It only ever repeats what a box says in words.
type colour struct{ fill, line string }

const (
	inkColour   = "#1f2937"
	faintColour = "#64748b"
)

func failedColour() colour { return colour{"#fee2e2", "#dc2626"} }

func stateColour(state modelv1.NodeState) colour {
	switch state {
	case modelv1.NodeState_NODE_STATE_STARTED:
		return colour{"#dcfce7", "#16a34a"}
	case modelv1.NodeState_NODE_STATE_UNSPECIFIED, modelv1.NodeState_NODE_STATE_INITIAL, modelv1.NodeState_NODE_STATE_DELETED:
		return colour{"#f1f5f9", "#94a3b8"}
	default:
		return colour{"#dbeafe", "#2563eb"}
	}
}

func (b *box) colours() colour {
	switch {
	case b.colour != colour{}:
		return b.colour
	case b.kind == substituted:
		return colour{"#f5f3ff", "#7c3aed"}
	case b.kind == open:
		return colour{"#fffbeb", "#d97706"}
	case b.kind == frame:
		return colour{"#ffffff", "#cbd5e1"}
	case len(b.children) > 0:
		return colour{"#f8fafc", faintColour}
	}
	return colour{"#ffffff", faintColour}
}
