// Package value builds, inspects, compares and prints TOSCA values.
//
// Values are shared and never changed: whatever adds a mark or replaces a part
// returns a copy. A nil value is null.
package value

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Null returns the null value.
func Null() *modelv1.Value { return &modelv1.Value{} }

// Bool returns a boolean.
func Bool(b bool) *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_Boolean{Boolean: b}}
}

// Int returns an integer.
func Int(i int64) *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_Integer{Integer: i}}
}

// Float returns a float.
func Float(f float64) *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_Float{Float: f}}
}

// Text returns a string.
func Text(s string) *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_Text{Text: s}}
}

// Bytes returns binary data.
func Bytes(b []byte) *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_Bytes{Bytes: b}}
}

// Timestamp returns a timestamp.
func Timestamp(t *modelv1.Timestamp) *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_Timestamp{Timestamp: t}}
}

// Version returns a version.
func Version(v *modelv1.Version) *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_Version{Version: v}}
}

// Scalar returns a number with a unit.
func Scalar(s *modelv1.Scalar) *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_Scalar{Scalar: s}}
}

// List returns a list.
func List(items ...*modelv1.Value) *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_List{List: &modelv1.List{Items: items}}}
}

// Map returns a map.
func Map(entries ...*modelv1.Entry) *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_Map{Map: &modelv1.Map{Entries: entries}}}
}

// Entry returns a map's entry whose key is a string.
func Entry(key string, v *modelv1.Value) *modelv1.Entry {
	return &modelv1.Entry{Key: Text(key), Value: v}
}

// Call returns a call that has not been evaluated.
func Call(function string, arguments ...*modelv1.Value) *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_Call{Call: &modelv1.Call{Function: function, Arguments: arguments}}}
}

// Ref returns a stand-in for a value that exists only at run time.
func Ref(r *modelv1.Reference) *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_Reference{Reference: r}}
}

// IsNull reports whether v is null.
func IsNull(v *modelv1.Value) bool { return v.GetKind() == nil }

// IsText reports whether v is a string.
func IsText(v *modelv1.Value) bool {
	_, ok := v.GetKind().(*modelv1.Value_Text)
	return ok
}

// IsInt reports whether v is an integer.
func IsInt(v *modelv1.Value) bool {
	_, ok := v.GetKind().(*modelv1.Value_Integer)
	return ok
}

// IsBool reports whether v is a boolean.
func IsBool(v *modelv1.Value) bool {
	_, ok := v.GetKind().(*modelv1.Value_Boolean)
	return ok
}

// IsStub reports whether v itself is a call or a reference. Known also looks inside v.
func IsStub(v *modelv1.Value) bool { return v.GetCall() != nil || v.GetReference() != nil }

// Number returns an integer or a float as a float.
func Number(v *modelv1.Value) (float64, bool) {
	switch kind := v.GetKind().(type) {
	case *modelv1.Value_Integer:
		return float64(kind.Integer), true
	case *modelv1.Value_Float:
		return kind.Float, true
	}
	return 0, false
}

// Unbounded is the upper end of a range that has none.
const Unbounded = "UNBOUNDED"
