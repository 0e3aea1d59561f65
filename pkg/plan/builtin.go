package plan

import (
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// builtInPrefix and a runner's name are the type of a built-in operation's artifact.
const builtInPrefix = "tutti.artifacts.BuiltIn."

// builtInOperation returns an operation that a runner carries out from its
// inputs alone, with no file. It is not in the model, so that a template's own
// operations run as well, and cannot replace it. Each of the attributes that the
// node has becomes an output, which the runner gives in Result.outputs_file.
func builtInOperation(runner string, node *modelv1.Node, inputs map[string]*modelv1.Value, attributes ...string) *modelv1.Operation {
	operation := &modelv1.Operation{
		Range:          node.GetRange(),
		Implementation: &modelv1.Implementation{Primary: &modelv1.Artifact{Type: builtInPrefix + runner}},
		Inputs:         map[string]*modelv1.Definition{},
		Outputs:        map[string]*modelv1.Definition{},
	}
	for name, input := range inputs {
		if !value.IsNull(input) {
			operation.Inputs[name] = &modelv1.Definition{Value: input, Required: true}
		}
	}
	for _, name := range attributes {
		operation.Outputs[name] = &modelv1.Definition{Mapping: attributeValue(node, name)}
	}
	return operation
}

// attributeValue returns a stub that reads one of a node's attributes.
func attributeValue(node *modelv1.Node, name string) *modelv1.Value {
	return value.Ref(&modelv1.Reference{Owner: node.GetId(), Name: name})
}

// builtInRunner names the runner of a built-in operation's artifact.
func builtInRunner(artifact *modelv1.Artifact) (name string, ok bool) {
	name, ok = strings.CutPrefix(artifact.GetType(), builtInPrefix)
	return name, ok && artifact.GetFile() == ""
}

// isBuiltIn reports whether Tutti itself implements an action.
func (a action) isBuiltIn() bool {
	_, ok := builtInRunner(a.operation.GetImplementation().GetPrimary())
	return ok
}
