package change

import (
	"fmt"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// namesOwnFile reports whether a built-in operation's input is the path of one of its dependencies, which go by content.
func namesOwnFile(operation *modelv1.Operation, input *modelv1.Value) bool {
	return plan.Duty{Operation: operation}.IsBuiltIn() && slices.ContainsFunc(operation.GetImplementation().GetDependencies(),
		func(a *modelv1.Artifact) bool { return a.GetFile() == input.GetText() })
}

// usedArtifactChanges returns the changed artifacts whose paths an input has from get_artifact.
func (c *comparison) usedArtifactChanges(input string, v *modelv1.Value, edition *modelv1.Edition) (readings []reading) {
	value.Contains(v, func(part *modelv1.Value) bool {
		if use, ok := artifact.UseOf(part); ok {
			before := c.files.identify(c.before, edition, c.before.Node(use.Node).GetArtifacts()[use.Name])
			after := c.files.identify(c.after, c.edition, c.after.Node(use.Node).GetArtifacts()[use.Name])
			if before != after {
				subject := fmt.Sprintf("artifact %q in input %q", use.Name, input)
				readings = append(readings, reading{source: sourceOf(before, after), cause: &modelv1.Cause{Subject: subject, Range: part.GetRange()}})
			}
		}
		return false
	})
	return readings
}

// implementationChanges returns what differs in an operation's files, or in where it runs.
func (c *comparison) implementationChanges(old, operation *modelv1.Operation, edition *modelv1.Edition) (readings []reading) {
	was, is := old.GetImplementation(), operation.GetImplementation()
	differs := func(subject, source string) {
		readings = append(readings, reading{code: true, source: source, cause: &modelv1.Cause{Subject: subject, Range: is.GetRange()}})
	}
	before, after := c.files.identify(c.before, edition, was.GetPrimary()), c.files.identify(c.after, c.edition, is.GetPrimary())
	if before != after {
		differs("the script", sourceOf(before, after))
	} else if c.before.runnerOf(was) != c.after.runnerOf(is) {
		differs("the runner", "")
	}
	if was.GetOperationHost() != is.GetOperationHost() || (plan.ProcessorOf(was) == nil) != (plan.ProcessorOf(is) == nil) {
		differs("the host", "")
	}
	lost, gained := without(c.files.identifyAll(c.before, edition, was.GetDependencies()), c.files.identifyAll(c.after, c.edition, is.GetDependencies()))
	for i := range max(len(lost), len(gained)) {
		var before, after identity
		if i < len(lost) {
			before = lost[i]
		}
		if i < len(gained) {
			after = gained[i]
		}
		differs("a dependency", sourceOf(before, after))
	}
	return readings
}

func (s side) runnerOf(i *modelv1.Implementation) string {
	name, _ := plan.Runner(s.Model().GetTypes(), i.GetPrimary())
	return name
}

// without returns what each list has and the other lacks.
func without(a, b []identity) (onlyA, onlyB []identity) {
	if slices.Equal(a, b) {
		return nil, nil
	}
	lacking := func(list, other []identity) []identity {
		return slices.DeleteFunc(slices.Clone(list), func(i identity) bool { return slices.Contains(other, i) })
	}
	return lacking(a, b), lacking(b, a)
}
