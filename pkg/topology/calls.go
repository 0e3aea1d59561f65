package topology

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// A call of a defined function is an operation of a node of its own, which only
// a Graph has. So it is planned, run and read as any other operation is.
const (
	CallInterface = "Function"
	CallOperation = "call"
	// CallOutput is the output that holds the function's result.
	CallOutput = "RESULT"
)

// CallResult refers to the result of the call with an id.
func CallResult(id string) *modelv1.Reference {
	return &modelv1.Reference{Owner: id, Operation: CallInterface + "." + CallOperation, Name: CallOutput}
}

// IsCall reports whether an id is that of a call, whose node is not among the model's.
func (g *Graph) IsCall(id string) bool { return g.vertex(id).call }

func (g *Graph) addCalls(nodes map[string]*vertex) {
	for _, call := range g.model.GetCalls() {
		nodes[call.GetId()] = &vertex{call: true, node: &modelv1.Node{
			Id: call.GetId(), Template: "$" + call.GetFunction(), Range: call.GetRange(),
			Interfaces: map[string]*modelv1.Interface{
				CallInterface: {Operations: map[string]*modelv1.Operation{CallOperation: call.GetOperation()}},
			},
		}}
	}
}
