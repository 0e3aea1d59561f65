// Package yamlfile reads YAML, as people save it, into nodes that know their
// place in the file. Scalars are read by the YAML 1.2 core schema and keep their
// text; aliases and merge keys are applied. It knows nothing of TOSCA.
package yamlfile

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// Kind is what a node is under the core schema.
type Kind uint8

// The kinds of node.
const (
	Null Kind = iota
	Boolean
	Integer
	Float
	Text
	List
	Map
)

// String names the kind as a message would: "a list".
func (k Kind) String() string {
	return [...]string{"null", "a boolean", "an integer", "a float", "a string", "a list", "a map"}[k]
}

// Node is a scalar, a list or a map. An alias is the same Node as its anchor,
// so a node is never changed.
type Node struct {
	Kind Kind
	// Anchored is set if the node has an anchor, and Legacy if it has a tag that only YAML 1.1 knows.
	Anchored, Legacy bool
	// Text is a scalar's content, without quotes or escapes.
	Text    string
	Items   []*Node
	Entries []Entry

	file       string
	start, end position
}

// Entry is a key of a map with its value. No two scalar keys have the same text.
type Entry struct{ Key, Value *Node }

// position is a line and a column in code points. Zero is unknown.
type position struct{ line, column uint32 }

// Range says where the node is. It is nil in a file that has no name.
func (n *Node) Range() *modelv1.Range {
	if n.file == "" {
		return nil
	}
	return &modelv1.Range{
		File: n.file, Line: n.start.line, Column: n.start.column, EndLine: n.end.line, EndColumn: n.end.column,
	}
}

// IsScalar reports whether the node is neither a list nor a map.
func (n *Node) IsScalar() bool { return n.Kind < List }

// Lookup returns the value of a key, or nil.
func (n *Node) Lookup(key string) *Node {
	for _, entry := range n.Entries {
		if entry.Key.IsScalar() && entry.Key.Text == key {
			return entry.Value
		}
	}
	return nil
}
