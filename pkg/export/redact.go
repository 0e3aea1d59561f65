package export

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Redacted returns a copy of a message that lacks what JSON and YAML withhold:
// of each sensitive value, only the mark is left.
func Redacted[M proto.Message](message M) M {
	redacted := proto.CloneOf(message)
	// The walk fails only if its callback does.
	_ = protorange.Range(redacted.ProtoReflect(), func(path protopath.Values) error {
		m, ok := path.Index(-1).Value.Interface().(protoreflect.Message)
		if !ok {
			return nil
		}
		switch typed := m.Interface().(type) {
		case *modelv1.Value:
			if typed.GetSensitive() {
				typed.Kind, typed.Literal = nil, ""
			}
		case *modelv1.Definition:
			for _, v := range []*modelv1.Value{typed.GetDefault(), typed.GetValue()} {
				if v != nil && typed.GetSensitive() {
					v.Sensitive = true
				}
			}
		}
		return nil
	})
	return redacted
}
