// Package typeset joins the types of packages that were parsed apart. Types match
// by their full names, and two of one name must mean the same.
package typeset

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Merge returns the types of both sets, and changes neither. Of two types with one
// name it keeps that of into, and reports an error if they are incompatible.
func Merge(into, from *modelv1.Types, diagnostics *diag.List) *modelv1.Types {
	m := merger{diagnostics: diagnostics, reported: map[[2]*modelv1.Range]bool{}}
	// A kind comes before those that are built from it, so that a clash is reported where it starts.
	return &modelv1.Types{
		Data:         m.merge("data type", into.GetData(), from.GetData()),
		Artifact:     m.merge("artifact type", into.GetArtifact(), from.GetArtifact()),
		Capability:   m.merge("capability type", into.GetCapability(), from.GetCapability()),
		Interface:    m.merge("interface type", into.GetInterface(), from.GetInterface()),
		Relationship: m.merge("relationship type", into.GetRelationship(), from.GetRelationship()),
		Node:         m.merge("node type", into.GetNode(), from.GetNode()),
		Group:        m.merge("group type", into.GetGroup(), from.GetGroup()),
		Policy:       m.merge("policy type", into.GetPolicy(), from.GetPolicy()),
		Function:     m.merge("function", into.GetFunction(), from.GetFunction()),
	}
}

type merger struct {
	diagnostics *diag.List
	// reported holds the definitions that differ, which every type that inherits them has too.
	reported map[[2]*modelv1.Range]bool
}

func (m merger) merge(kind string, into, from map[string]*modelv1.Type) map[string]*modelv1.Type {
	if len(from) == 0 {
		return into
	}
	parentsFirst := slices.SortedFunc(maps.Keys(from), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(from[a].GetAncestors()), len(from[b].GetAncestors())), cmp.Compare(a, b))
	})
	for _, name := range parentsFirst {
		if kept := into[name]; kept != nil && kept != from[name] {
			m.compare(kind, kept, from[name])
		}
	}
	merged := maps.Clone(from)
	maps.Copy(merged, into)
	return merged
}

// compare reports the first thing that two types of one name disagree on.
func (m merger) compare(kind string, kept, other *modelv1.Type) {
	theirs, ours := factsOf(kept), factsOf(other)
	subject, differ := firstDifference(ours, theirs)
	if !differ {
		return
	}
	here, there := ours[subject], theirs[subject]
	places := [2]*modelv1.Range{here.at, there.at}
	if m.reported[places] {
		return
	}
	m.reported[places] = true
	hereAt, thereAt := cmp.Or(here.at, other.GetRange()), cmp.Or(there.at, kept.GetRange())
	if hereAt == nil {
		// A built-in type has no position, so the error goes where it is restated.
		here, there, hereAt, thereAt = there, here, thereAt, nil
	}
	difference := "is " + here.shown() + " here, and " + there.shown() + " in the other"
	if here.shown() == there.shown() {
		difference = "differs"
	}
	m.diagnostics.Errorf(diag.IncompatibleType, hereAt, "two packages define %s %q differently: %s %s", kind, kept.GetName(), subject, difference).
		Relatedf(thereAt, "this is the other definition").
		Hintf("import one definition in both, or give the types different names").
		Sensitive(here.sensitive)
}

// firstDifference prefers a whole to its parts: a missing property, to that property's missing type.
func firstDifference(a, b facts) (subject string, differ bool) {
	var first fact
	for _, side := range []facts{a, b} {
		for name, f := range side {
			if a[name].key != b[name].key && (!differ || cmp.Or(cmp.Compare(f.depth, first.depth), cmp.Compare(name, subject)) < 0) {
				subject, first, differ = name, f, true
			}
		}
	}
	return subject, differ
}
