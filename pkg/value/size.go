package value

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// MaxSize bounds a value that Tutti builds, by a function or from defaults.
// Parts are shared, so a few lines could otherwise describe an endless value.
const MaxSize = 4 << 20

// partSize is what each part of a value counts for, beside its text.
const partSize = 16

// Size measures v, roughly in bytes. It stops counting once past MaxSize.
func Size(v *modelv1.Value) int {
	size := 0
	Contains(v, func(part *modelv1.Value) bool {
		size += partSize + len(part.GetText()) + len(part.GetBytes()) + len(part.GetLiteral())
		return size > MaxSize
	})
	return size
}
