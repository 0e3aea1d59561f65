package access

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tutti-tosca/tutti/pkg/address"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
)

// details is what the record keeps of a request.
type details map[string]string

// detailsOf goes by a list of fields that hold names and switches, so that a new
// field is left out. The request may be nil.
func detailsOf(request proto.Message) details {
	d := details{}
	if request != nil {
		request.ProtoReflect().Range(d.add)
	}
	// Whoever pastes a whole token for its id must not have it recorded.
	if revoke, ok := request.(*accessv1.RevokeTokenRequest); ok && !strings.Contains(revoke.GetId(), ".") {
		d["id"] = clip(revoke.GetId())
	}
	return d
}

func (d details) add(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
	switch name := string(field.Name()); name {
	case "name", "binding", "agent", "agents", "host", "pools", "runtime", "workflow", "node", "event", "force", "mode", "role", "show_sensitive",
		"allow_replace", "dry_run", "update", "rollback", "scale", "heal", "mend", "revision":
		if message, ok := v.Interface().(protoreflect.Message); ok {
			if field.ContainingOneof() != nil {
				d["kind"] = name
			}
			message.Range(d.add)
		} else {
			d[name] = clip(describe(field, v))
		}
	}
	return true
}

func describe(field protoreflect.FieldDescriptor, v protoreflect.Value) string {
	switch content := v.Interface().(type) {
	case string, bool, uint32:
		return fmt.Sprint(content)
	case protoreflect.EnumNumber:
		if known := field.Enum().Values().ByNumber(content); known != nil {
			name := string(known.Name())
			return strings.ToLower(name[strings.LastIndex(name, "_")+1:])
		}
	case protoreflect.List:
		items := make([]string, min(content.Len(), address.MaxNameLength))
		for i := range items {
			items[i] = describe(field, content.Get(i))
		}
		return strings.Join(items, ",")
	}
	return "?"
}

// clip bounds a text that has not been checked yet.
func clip(text string) string {
	return strings.ToValidUTF8(fmt.Sprintf("%.*s", address.MaxNameLength, text), "?")
}
