package explain

import (
	"fmt"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func (e *explainer) origin(node *modelv1.Node) []string {
	return []string{fmt.Sprintf("It is instance %d of the node template %s.", node.GetIndex(), node.GetTemplate())}
}
