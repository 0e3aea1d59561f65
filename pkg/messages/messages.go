// Package messages copies and walks protobuf messages by their descriptors, so that
// its users cannot miss a field which a message gains.
package messages

import (
	"iter"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Shallow returns a copy of m that shares the contents of its fields.
func Shallow[M proto.Message](m M) M {
	copied := m.ProtoReflect().New()
	for field, v := range m.ProtoReflect().Range {
		copied.Set(field, v)
	}
	return copied.Interface().(M)
}

// Edited returns a deep copy of m, after edit has seen it and each message within it.
func Edited[M proto.Message](m M, edit func(proto.Message)) M {
	m = proto.CloneOf(m)
	Walk(m, edit)
	return m
}

// Walk visits m, and then each message that is within it by then, at any depth.
func Walk(m proto.Message, visit func(proto.Message)) {
	visit(m)
	for part := range Parts(m) {
		Walk(part, visit)
	}
}

// Parts yields the messages in m's own fields, lists and maps, in no fixed order.
func Parts(m proto.Message) iter.Seq[proto.Message] {
	return func(yield func(proto.Message) bool) {
		m.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
			more := true
			switch {
			case field.Message() == nil, field.IsMap() && field.MapValue().Message() == nil:
			case field.IsMap():
				v.Map().Range(func(_ protoreflect.MapKey, entry protoreflect.Value) bool {
					more = yield(entry.Message().Interface())
					return more
				})
			case field.IsList():
				for i := 0; more && i < v.List().Len(); i++ {
					more = yield(v.List().Get(i).Message().Interface())
				}
			default:
				more = yield(v.Message().Interface())
			}
			return more
		})
	}
}
