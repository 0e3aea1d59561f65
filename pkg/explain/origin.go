package explain

import (
	"fmt"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// origin tells where a node came from, and what stands in for it.
func origin(node *modelv1.Node) []string {
	var sentences []string
	sayf := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	switch from := node.GetOrigin(); {
	case from == nil:
		sayf("It is instance %d of the node template %s.", node.GetIndex(), node.GetTemplate())
	case from.GetDeployment() != "":
		sayf("It is %s in the inventory, offered by the deployment %s.", from.GetResource(), from.GetDeployment())
	case from.GetResource() != "":
		sayf("It is %s in the inventory.", from.GetResource())
	default:
		sayf("It is yet to be selected from the inventory.")
	}
	if node.GetInside() != "" {
		sayf("It is part of the substitute for %s.", node.GetInside())
	}
	if substitute := node.GetSubstitute(); substitute != nil {
		sayf("Its substitute is %s: %s.", substitute.GetTemplate(), substitute.GetReason())
		for _, rejected := range substitute.GetRejected() {
			sayf("Its substitute is not %s: %s.", rejected.GetTemplate(), rejected.GetReason())
		}
		if more := substitute.GetMoreRejected(); more > 0 {
			sayf("Further templates that were passed over: %d.", more)
		}
		if len(substitute.GetNodes()) > 0 {
			sayf("It is made of %s.", strings.Join(substitute.GetNodes(), ", "))
		}
	}
	return sentences
}
