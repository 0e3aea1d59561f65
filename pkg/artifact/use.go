package artifact

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Use is a call of get_artifact in a model. It stays a stub until an operation
// starts, since only its host knows the path.
type Use struct {
	// Node is the id of the instance that has the artifact.
	Node, Name string
	// Location is empty to leave the artifact where it is.
	Location string
	// Remove is for a copy at Location that goes when the operation ends.
	Remove bool
}

// Temporary is the location of a copy that is to be removed, and may be anywhere.
const Temporary = "LOCAL_FILE"

const function = "get_artifact"

// Stub returns the use as a value.
func (u Use) Stub() *modelv1.Value {
	arguments := []*modelv1.Value{value.Text(u.Node), value.Text(u.Name)}
	if u.Location != "" {
		arguments = append(arguments, value.Text(u.Location), value.Bool(u.Remove))
	}
	return value.Call(function, arguments...)
}

// UseOf reads what Stub made. It reports false for any other value.
func UseOf(v *modelv1.Value) (Use, bool) {
	if v.GetCall().GetFunction() != function {
		return Use{}, false
	}
	var arguments [4]*modelv1.Value
	copy(arguments[:], v.GetCall().GetArguments())
	return Use{arguments[0].GetText(), arguments[1].GetText(), arguments[2].GetText(), arguments[3].GetBoolean()}, true
}
