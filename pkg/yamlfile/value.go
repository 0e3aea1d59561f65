package yamlfile

import (
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// ReadValue returns a whole document as an untyped value with no functions in
// it. It is null if the file is empty, and nil after an error.
func ReadValue(file string, data []byte, diagnostics *diag.List) *modelv1.Value {
	before := diagnostics.Errors()
	root := Read(file, data, diagnostics)
	if diagnostics.Errors() > before {
		return nil
	}
	return root.Value()
}

// Value returns the node as an untyped value.
func (n *Node) Value() *modelv1.Value { return n.ValueWith((*Node).Value) }

// ValueWith is Value, with convert giving the items of a list and the values of
// a map. That lets a grammar find its functions at any depth.
func (n *Node) ValueWith(convert func(*Node) *modelv1.Value) *modelv1.Value {
	v := &modelv1.Value{}
	switch n.Kind {
	case Boolean:
		v.Kind = &modelv1.Value_Boolean{Boolean: n.Bool()}
	case Integer:
		v.Kind = &modelv1.Value_Integer{Integer: n.Int()}
	case Float:
		v.Kind = &modelv1.Value_Float{Float: n.Float()}
	case Text:
		v.Kind = &modelv1.Value_Text{Text: n.Text}
	case List:
		items := make([]*modelv1.Value, len(n.Items))
		for i, item := range n.Items {
			items[i] = convert(item)
		}
		v = value.List(items...)
	case Map:
		entries := make([]*modelv1.Entry, len(n.Entries))
		for i, entry := range n.Entries {
			entries[i] = &modelv1.Entry{Key: entry.Key.Value(), Value: convert(entry.Value)}
		}
		v = value.Map(entries...)
	}
	if Boolean <= n.Kind && n.Kind <= Float && value.String(v) != n.Text {
		v.Literal = n.Text
	}
	v.Range = n.Range()
	return v
}
