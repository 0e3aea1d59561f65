// Package query follows the path of a graph query, such as get_property's, to
// the name that it reads. It reads the paths of TOSCA 1.x (section 4.4) and of
// TOSCA 2.0 (section 10.3), over any graph: of instances, or of templates.
package query

import (
	"iter"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// The keywords of a path.
const (
	Self         = "SELF"
	Host         = "HOST"
	Source       = "SOURCE"
	Target       = "TARGET"
	Relationship = "RELATIONSHIP"
	Capability   = "CAPABILITY"
	All          = "ALL"
)

// IsKeyword reports whether a path's first argument starts from whatever has the value, not from a template's name.
func IsKeyword(first *modelv1.Value) bool {
	switch first.GetText() {
	case Self, Host, Source, Target:
		return true
	}
	return false
}

// Graph is what a path walks over. An E is a node or a relationship, and its
// zero value is neither. An error from a method ends the walk, which returns it.
type Graph[E comparable] interface {
	// Named returns the instances of a node or relationship template.
	Named(template string) (instances []E, exists bool, err error)
	// Templates lists the names that Named accepts.
	Templates() iter.Seq[string]
	// Describe names an entity in a message, as in `node "web"`.
	Describe(entity E) string
	IsRelationship(entity E) bool
	// IsMany reports whether an entity stands for any number of instances, and so for any index.
	IsMany(entity E) bool

	Source(relationship E) E
	// Target returns a relationship's target, with the capability it is bound to.
	Target(relationship E) (Place[E], error)
	// Host returns the node that directly hosts a node, or the zero E.
	Host(node E) (E, error)
	HasRequirement(node E, name string) bool
	HasCapability(node E, name string) bool
	// Requirements and Capabilities list the names that a node has.
	Requirements(node E) iter.Seq[string]
	Capabilities(node E) iter.Seq[string]
	Outgoing(node E, requirement string) ([]E, error)
	Incoming(node E, capability string) ([]E, error)

	// Find looks for the kind of name that the query reads: a property, say.
	Find(place Place[E], name string) Presence
	// Names lists the names that Find would find.
	Names(place Place[E]) iter.Seq[string]
}

// RequirementsOf yields the names of a node type's requirements.
func RequirementsOf(t *modelv1.Type) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, r := range t.GetRequirements() {
			if !yield(r.GetName()) {
				return
			}
		}
	}
}

// Requirement returns a node type's requirement of that name, or nil.
func Requirement(t *modelv1.Type, name string) *modelv1.RequirementDefinition {
	for _, r := range t.GetRequirements() {
		if r.GetName() == name {
			return r
		}
	}
	return nil
}

// Place is an entity, or one capability of a node.
type Place[E comparable] struct {
	Entity     E
	Capability string
}

// Presence says how much a place has of a name. Where a path could mean several
// places, the first that has it Set is taken, or else the first that declares it.
type Presence int

// The degrees of presence.
const (
	Absent Presence = iota
	Declared
	Set
)

// Match is a name that a path leads to.
type Match[E comparable] struct {
	Place[E]
	Name string
	// Rest holds the arguments after the name, such as nested keys.
	Rest []*modelv1.Value
}

// Result is where a path leads.
type Result[E comparable] struct {
	// Matches is empty if the path follows a requirement that has no relationship.
	Matches []Match[E]
	// All says that the path has an ALL, so that its value is a list. Without
	// one there is at most one match.
	All bool
}

// Error is a mistake in a path.
type Error struct {
	// Argument is the one at fault, or nil if the path ends too soon.
	Argument *modelv1.Value
	Message  string
	// Choices, if it is not nil, lists what the argument could have been.
	Choices iter.Seq[string]
	// At, if it is not nil, is the entity that lacks the name.
	At any
}

func (e *Error) Error() string { return e.Message }
