package topology

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// Attribute identifies an attribute or an operation's output. It is a Reference
// without its path, in comparable form.
type Attribute struct{ Owner, Capability, Operation, Name string }

// AttributeOf returns what a reference reads the whole or a part of.
func AttributeOf(r *modelv1.Reference) Attribute {
	return Attribute{r.GetOwner(), r.GetCapability(), r.GetOperation(), r.GetName()}
}

// Reference returns the reference to the whole of it.
func (a Attribute) Reference() *modelv1.Reference {
	return &modelv1.Reference{Owner: a.Owner, Capability: a.Capability, Operation: a.Operation, Name: a.Name}
}

// String names it in a sentence.
func (a Attribute) String() string {
	if a.Operation != "" {
		return "output " + a.Name + " of " + a.Owner + ":" + a.Operation
	}
	if a.Capability != "" {
		return "attribute " + a.Name + " of " + a.Owner + "'s capability " + a.Capability
	}
	return "attribute " + a.Name + " of " + a.Owner
}
