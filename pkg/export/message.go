package export

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// encoder walks messages by their descriptors, so that a field which is added
// to the model cannot be missing from what is exported.
type encoder struct {
	syntax
	options Options
	layouts map[protoreflect.MessageDescriptor][]field
	scratch []byte
	// pending has the sorted entries of each map that is being written, the innermost last.
	pending []entry
}

type entry struct {
	key     string
	content protoreflect.Value
}

type field struct {
	protoreflect.FieldDescriptor
	name string
	// always is set for a number, whose zero means something.
	always bool
}

// layout returns the fields to write, in order.
func (e *encoder) layout(message protoreflect.MessageDescriptor) []field {
	fields, ok := e.layouts[message]
	if ok {
		return fields
	}
	var last []field
	for i := range message.Fields().Len() {
		d := message.Fields().Get(i)
		f := field{d, string(d.Name()), isNumber(d.Kind()) && !d.HasPresence() && !d.IsList()}
		switch {
		case holds(d, (*modelv1.Range)(nil)) && e.options.Locate == nil:
		case holds(d, (*modelv1.Types)(nil)):
			// Readers look for the nodes, and the types would bury them.
			last = append(last, f)
		default:
			fields = append(fields, f)
		}
	}
	e.layouts[message] = append(fields, last...)
	return e.layouts[message]
}

func holds(d protoreflect.FieldDescriptor, message proto.Message) bool {
	return d.Message() == message.ProtoReflect().Descriptor()
}

func isNumber(kind protoreflect.Kind) bool {
	switch kind {
	case protoreflect.BoolKind, protoreflect.EnumKind, protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return false
	default:
		return true
	}
}

func (e *encoder) message(m protoreflect.Message) {
	switch typed := m.Interface().(type) {
	case *modelv1.Value:
		e.value(value.Redact(typed))
	case *durationpb.Duration:
		e.text(typed.AsDuration().String())
	case *timestamppb.Timestamp:
		e.text(typed.AsTime().Format(time.RFC3339Nano))
	case *modelv1.Range:
		located := proto.CloneOf(typed)
		if e.options.Locate != nil {
			located.File = e.options.Locate(typed.GetFile())
		}
		e.fields(located.ProtoReflect(), false)
	case *modelv1.Definition:
		e.fields(m, typed.GetSensitive())
	default:
		e.fields(m, false)
	}
}

func (e *encoder) fields(m protoreflect.Message, sensitive bool) {
	e.open(mapping)
	e.members(m, sensitive)
	e.close(mapping)
}

// members writes a message's fields into a map. The values of a sensitive
// definition are withheld whether or not they carry the mark themselves.
func (e *encoder) members(m protoreflect.Message, sensitive bool) {
	for _, f := range e.layout(m.Descriptor()) {
		if !f.always && !m.Has(f.FieldDescriptor) {
			continue
		}
		e.key(f.name)
		switch content := m.Get(f.FieldDescriptor); {
		case f.IsMap():
			e.entries(f.MapValue(), content.Map())
		case f.IsList():
			e.items(f.FieldDescriptor, content.List())
		case sensitive && (f.name == "default" || f.name == "value"):
			e.value(&modelv1.Value{Sensitive: true})
		default:
			e.single(f.FieldDescriptor, content)
		}
	}
}

func (e *encoder) entries(d protoreflect.FieldDescriptor, m protoreflect.Map) {
	outer := len(e.pending)
	m.Range(func(key protoreflect.MapKey, content protoreflect.Value) bool {
		e.pending = append(e.pending, entry{key.String(), content})
		return true
	})
	entries := e.pending[outer:]
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
	e.open(mapping)
	for _, entry := range entries {
		e.key(entry.key)
		e.single(d, entry.content)
	}
	e.close(mapping)
	e.pending = e.pending[:outer]
}

func (e *encoder) items(d protoreflect.FieldDescriptor, list protoreflect.List) {
	e.open(sequence)
	for i := range list.Len() {
		e.item()
		e.single(d, list.Get(i))
	}
	e.close(sequence)
}

func (e *encoder) single(d protoreflect.FieldDescriptor, content protoreflect.Value) {
	switch d.Kind() {
	case protoreflect.MessageKind:
		e.message(content.Message())
	case protoreflect.StringKind:
		e.text(content.String())
	case protoreflect.BytesKind:
		e.text(base64.StdEncoding.EncodeToString(content.Bytes()))
	case protoreflect.EnumKind:
		e.text(enumName(d.Enum(), content.Enum()))
	case protoreflect.Uint32Kind, protoreflect.Uint64Kind:
		e.scratch = strconv.AppendUint(e.scratch[:0], content.Uint(), 10)
		e.literal(e.scratch)
	case protoreflect.DoubleKind:
		e.value(value.Float(content.Float()))
	default:
		e.literal([]byte(content.String()))
	}
}

// value writes collections member by member, and the rest on one line.
func (e *encoder) value(v *modelv1.Value) {
	switch kind := v.GetKind().(type) {
	case *modelv1.Value_Text:
		e.text(kind.Text)
	case *modelv1.Value_List:
		e.open(sequence)
		for _, item := range kind.List.GetItems() {
			e.item()
			e.value(item)
		}
		e.close(sequence)
	case *modelv1.Value_Map:
		e.open(mapping)
		for _, entry := range kind.Map.GetEntries() {
			e.key(keyText(entry.GetKey()))
			e.value(entry.GetValue())
		}
		e.close(mapping)
	default:
		e.scratch = value.AppendJSON(e.scratch[:0], v)
		e.literal(e.scratch)
	}
}

func keyText(key *modelv1.Value) string {
	if key.GetSensitive() {
		return value.Describe(key)
	}
	return value.String(key)
}

// Name returns the short name of an enum's value: "failed" for RUN_STATE_FAILED.
func Name(enum protoreflect.Enum) string { return enumName(enum.Descriptor(), enum.Number()) }

func enumName(enum protoreflect.EnumDescriptor, number protoreflect.EnumNumber) string {
	named := enum.Values().ByNumber(number)
	if named == nil {
		return strconv.Itoa(int(number))
	}
	prefix := strings.TrimSuffix(string(enum.Values().Get(0).Name()), "UNSPECIFIED")
	return strings.ToLower(strings.TrimPrefix(string(named.Name()), prefix))
}
