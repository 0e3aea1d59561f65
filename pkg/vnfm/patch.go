package vnfm

import (
	"maps"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// Patched applies a JSON merge patch (RFC 7396) to a copy. No patch changes nothing.
func Patched(target, patch *structpb.Struct) *structpb.Struct {
	if patch == nil {
		return target
	}
	fields := map[string]*structpb.Value{}
	maps.Copy(fields, target.GetFields())
	for name, value := range patch.GetFields() {
		switch {
		case isNull(value):
			delete(fields, name)
		case value.GetStructValue() != nil:
			fields[name] = structpb.NewStructValue(Patched(fields[name].GetStructValue(), value.GetStructValue()))
		default:
			fields[name] = proto.CloneOf(value)
		}
	}
	return &structpb.Struct{Fields: fields}
}
