package value

import (
	"iter"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Known reports whether v holds no call or reference, at any depth.
func Known(v *modelv1.Value) bool { return !Contains(v, IsStub) }

// Sensitive reports whether v carries the sensitive mark, at any depth.
func Sensitive(v *modelv1.Value) bool { return Contains(v, (*modelv1.Value).GetSensitive) }

// MarkSensitive returns a copy of v that is sensitive as a whole.
func MarkSensitive(v *modelv1.Value) *modelv1.Value {
	marked := At(v, v.GetRange())
	marked.Sensitive = true
	return marked
}

// At returns a copy of v that has the given range.
func At(v *modelv1.Value, at *modelv1.Range) *modelv1.Value {
	return &modelv1.Value{Range: at, Sensitive: v.GetSensitive(), Literal: v.GetLiteral(), Kind: v.GetKind()}
}

// InPlaceOf returns a copy of v that stands for original: it has the original's
// range, if there is one, and is sensitive if either is.
func InPlaceOf(v, original *modelv1.Value) *modelv1.Value {
	placed := At(v, original.GetRange())
	if placed.Range == nil {
		placed.Range = v.GetRange()
	}
	placed.Sensitive = v.GetSensitive() || original.GetSensitive()
	return placed
}

// Part returns a part of whole as it may be used on its own: sensitive if the whole is.
func Part(part, whole *modelv1.Value) *modelv1.Value {
	if whole.GetSensitive() && !part.GetSensitive() && !IsNull(part) {
		return MarkSensitive(part)
	}
	return part
}

// Redact returns v with nothing left of its sensitive parts but their mark.
func Redact(v *modelv1.Value) *modelv1.Value {
	switch {
	case v.GetSensitive():
		return &modelv1.Value{Sensitive: true}
	case v == nil:
		return nil
	}
	return Rewrite(v, Redact)
}

// References yields each reference in v, in source order.
func References(v *modelv1.Value) iter.Seq[*modelv1.Reference] {
	return func(yield func(*modelv1.Reference) bool) {
		Contains(v, func(part *modelv1.Value) bool {
			return part.GetReference() != nil && !yield(part.GetReference())
		})
	}
}
