package explain

import (
	"fmt"
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// origin tells where a node came from, and what stands in for it.
func (e *explainer) origin(node *modelv1.Node) []string {
	var sentences []string
	sayf := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	switch from := node.GetOrigin(); {
	case node.GetMadeFor() != "":
		sayf("It is a new Compute node, made because nothing else fulfils %s.", node.GetMadeFor())
	case from == nil:
		sayf("It is instance %d of the node template %s.", node.GetIndex(), node.GetTemplate())
		if slices.Index(node.GetDirectives(), "select") == 0 {
			sayf("The inventory had nothing to select for it, so its next directive applies.")
		}
	case from.GetEnrolled():
		sayf("It is the enrolled host %s.", from.GetResource())
	case from.GetAccount() != "":
		sayf("It is %s, a network that the provider %s has.", from.GetResource(), from.GetAccount())
	case from.GetDeployment() != "":
		sayf("It is %s in the inventory, offered by the deployment %s.", from.GetResource(), from.GetDeployment())
	case from.GetResource() != "":
		sayf("It is %s in the inventory.", from.GetResource())
	default:
		sayf("It is yet to be selected from the inventory.")
	}
	sentences = append(sentences, why(node.GetOrigin().GetResource(), node.GetOrigin().GetReason())...)
	if from := node.GetOrigin(); from.GetResource() != "" && from.GetReason() == nil {
		sentences = append(sentences, e.whyBound(node)...)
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

// whyBound gives the reasons of the requirements that brought a resource into the model.
func (e *explainer) whyBound(node *modelv1.Node) (sentences []string) {
	incoming := e.graph.Incoming(node.GetId())
	for _, r := range incoming[:min(len(incoming), maxListed)] {
		sentences = append(sentences, fmt.Sprintf("It fulfils %s: %s.", r.GetId(), r.GetReason().GetSummary()))
	}
	if more := len(incoming) - maxListed; more > 0 {
		sentences = append(sentences, fmt.Sprintf("Further requirements that it fulfils: %d.", more))
	}
	return sentences
}

// backedBy tells which enrolled host backs a Compute node, if one does.
func backedBy(backing *modelv1.Backing) []string {
	if backing.GetReason() == nil {
		return nil
	}
	return append([]string{fmt.Sprintf("The enrolled host %s backs it.", backing.GetHost())}, why(backing.GetHost(), backing.GetReason())...)
}

// why gives the reasons for a choice from the inventory.
func why(chosen string, reason *modelv1.Reason) []string {
	if reason == nil {
		return nil
	}
	sentences := []string{fmt.Sprintf("Why %s: %s.", chosen, reason.GetSummary())}
	for _, r := range reason.GetRejected() {
		sentences = append(sentences, fmt.Sprintf("Not %s: %s.", r.GetCandidate(), strings.TrimSuffix(r.GetClause()+": "+r.GetActual(), ": ")))
	}
	if others := reason.GetOthers(); others > 0 {
		sentences = append(sentences, fmt.Sprintf("Further candidates: %d.", others))
	}
	return sentences
}
