package change

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// others returns the changes that belong to no node. Where nothing else differs,
// they include the inputs and every file, since an empty difference makes no revision.
func (c *comparison) others(alone bool) (causes []*modelv1.Cause) {
	before, after := c.before.Model(), c.after.Model()
	if before == nil {
		return nil
	}
	for _, name := range namesOf(before.GetOutputs(), after.GetOutputs()) {
		was, is := before.GetOutputs()[name], after.GetOutputs()[name]
		if values := (shift{given(was), given(is)}); (was == nil) != (is == nil) || !c.same(values.before, values.after) {
			causes = append(causes, values.cause(fmt.Sprintf("output %q", name), is.GetRange()))
		}
	}
	causes = append(causes, changedEntries(c, "workflow", before.GetWorkflows(), after.GetWorkflows())...)
	causes = append(causes, changedEntries(c, "policy", lastingPolicies(c.before, c.after), lastingPolicies(c.after, c.before))...)
	causes = append(causes, changedEntries(c, "group", lastingGroups(c.before, c.after), lastingGroups(c.after, c.before))...)
	causes = append(causes, changedEntries(c, "processor's node", transientNodes(before), transientNodes(after))...)
	causes = append(causes, c.changedFiles(false)...)
	if alone && len(causes) == 0 {
		for _, input := range c.differing(before.GetInputs(), after.GetInputs()) {
			causes = append(causes, input.cause(fmt.Sprintf("input %q", input.name), nil))
		}
		causes = append(causes, c.changedFiles(true)...)
		if was, is := c.record.EditionOf().GetPackage().GetEntry(), c.edition.GetPackage().GetEntry(); was != is {
			causes = append(causes, shift{value.Text(was), value.Text(is)}.cause("the main file", nil))
		}
	}
	for _, cause := range causes {
		cause.Effect = runsNothing
	}
	return causes
}

func byName[T interface{ GetName() string }](list []T) map[string]T {
	named := map[string]T{}
	for _, item := range list {
		named[item.GetName()] = item
	}
	return named
}

func transientNodes(model *modelv1.Model) map[string]*modelv1.Node {
	nodes := map[string]*modelv1.Node{}
	for _, node := range model.GetNodes() {
		if isTransient(node) {
			nodes[node.GetId()] = node
		}
	}
	return nodes
}

// entry is a part of a model that has a place in a file.
type entry interface {
	proto.Message
	GetRange() *modelv1.Range
}

func changedEntries[T entry](c *comparison, kind string, before, after map[string]T) (causes []*modelv1.Cause) {
	for _, name := range namesOf(before, after) {
		was, existed := before[name]
		is, exists := after[name]
		subject := fmt.Sprintf("%s %q", kind, name)
		switch {
		case !existed:
			subject += " is new"
		case !exists:
			subject += " is gone"
		case c.sameMeaning(was.ProtoReflect(), is.ProtoReflect()):
			continue
		default:
			subject += " differs"
		}
		causes = append(causes, &modelv1.Cause{Subject: subject, Range: is.GetRange()})
	}
	return causes
}

// sameMeaning compares two messages of one type, but for their ranges and descriptions.
func (c *comparison) sameMeaning(before, after protoreflect.Message) bool {
	switch was := before.Interface().(type) {
	case *modelv1.Range:
		return true
	case *modelv1.Value:
		is, _ := after.Interface().(*modelv1.Value)
		return c.same(was, is)
	}
	fields := before.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if field.Name() != "description" && (before.Has(field) || after.Has(field)) && !c.sameField(field, before.Get(field), after.Get(field)) {
			return false
		}
	}
	return true
}

func (c *comparison) sameField(field protoreflect.FieldDescriptor, before, after protoreflect.Value) bool {
	same := true
	switch {
	case field.IsMap() && field.MapValue().Message() != nil:
		before.Map().Range(func(key protoreflect.MapKey, was protoreflect.Value) bool {
			same = after.Map().Has(key) && c.sameMeaning(was.Message(), after.Map().Get(key).Message())
			return same
		})
		return same && before.Map().Len() == after.Map().Len()
	case field.IsMap() || field.Message() == nil:
		return before.Equal(after)
	case field.IsList():
		same = before.List().Len() == after.List().Len()
		for i := 0; same && i < before.List().Len(); i++ {
			same = c.sameMeaning(before.List().Get(i).Message(), after.List().Get(i).Message())
		}
		return same
	default:
		return c.sameMeaning(before.Message(), after.Message())
	}
}
