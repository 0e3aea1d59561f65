package vnfm

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// Condition refuses a change unless the instance is as its caller expects.
type Condition func(*nfvv1.Instance) error

func checkConditions(instance *nfvv1.Instance, conditions []Condition) error {
	for _, holds := range conditions {
		if err := holds(instance); err != nil {
			return err
		}
	}
	return nil
}

// Connection returns the id of the VIM connection that an instance's resources are
// on: the one that names its account, or else the first. It is empty if there is none.
func Connection(instance *nfvv1.Instance) string {
	ids := slices.Sorted(maps.Keys(instance.GetVimConnections()))
	for _, id := range ids {
		if read(instance.GetVimConnections()[id]).text("vimId") == instance.GetAccount() {
			return id
		}
	}
	return append(ids, "")[0]
}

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
