package vnfm

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// secretNames lists the inputs and properties that only their definitions mark as sensitive.
func secretNames(template *modelv1.Template) ([]string, error) {
	names := map[string]bool{}
	err := protorange.Range(template.ProtoReflect(), func(path protopath.Values) error {
		last := path.Index(-1)
		if message, ok := last.Value.Interface().(protoreflect.Message); ok && last.Step.Kind() == protopath.MapIndexStep {
			definition, _ := message.Interface().(*modelv1.Definition)
			if name := last.Step.MapIndex().String(); definition.GetSensitive() && !schema.SensitiveName(name) {
				names[name] = true
			}
		}
		return nil
	})
	return slices.Sorted(maps.Keys(names)), err
}
