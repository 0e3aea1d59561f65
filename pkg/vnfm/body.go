package vnfm

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// reported is the most problems in one refusal.
const reported = 10

// body reads a JSON object's members, and collects what is wrong with them.
// Null counts as absent, and unknown members are passed over, as SOL013 asks.
type body struct {
	source   *structpb.Struct
	path     string
	problems *[]string
}

func read(request *structpb.Struct) body { return body{source: request, problems: new([]string)} }

func (b body) err() error {
	if len(*b.problems) == 0 {
		return nil
	}
	return fault.Newf(fault.ErrInvalid, "%s", strings.Join(*b.problems, "; "))
}

func (b body) complain(name, problem string) {
	if len(*b.problems) < reported {
		*b.problems = append(*b.problems, b.path+name+" "+problem)
	}
}

func (b body) member(name string) *structpb.Value { return b.source.GetFields()[name] }

func (b body) has(name string) bool { return !isNull(b.member(name)) }

func isNull(v *structpb.Value) bool {
	_, null := v.GetKind().(*structpb.Value_NullValue)
	return null || v.GetKind() == nil
}

func (b body) require(name string) {
	if !b.has(name) {
		b.complain(name, "is missing")
	}
}

// typed returns a member, and complains if it is present and of another kind.
func typed[Kind any](b body, name, want string) *structpb.Value {
	if _, ok := b.member(name).GetKind().(Kind); !ok && b.has(name) {
		b.complain(name, "must be "+want)
	}
	return b.member(name)
}

func (b body) text(name string) string {
	return typed[*structpb.Value_StringValue](b, name, "a string").GetStringValue()
}

// needed is text that must be there.
func (b body) needed(name string) string {
	text := b.member(name).GetStringValue()
	if b.require(name); text == "" && b.has(name) {
		b.complain(name, "must be a string that is not empty")
	}
	return text
}

// choice is needed text that is one of two.
func (b body) choice(name, one, other string) string {
	text := b.member(name).GetStringValue()
	if text != one && text != other {
		b.complain(name, "must be "+one+" or "+other)
	}
	return text
}

// count is a whole number, which is least where it is absent.
func (b body) count(name string, least uint32) uint32 {
	number, ok := b.member(name).GetKind().(*structpb.Value_NumberValue)
	if ok && number.NumberValue == math.Trunc(number.NumberValue) && number.NumberValue >= float64(least) && number.NumberValue <= math.MaxInt32 {
		return uint32(number.NumberValue)
	}
	if b.has(name) {
		b.complain(name, fmt.Sprintf("must be a whole number from %d to %d", least, math.MaxInt32))
	}
	return least
}

// seconds is nil where the member is absent.
func (b body) seconds(name string) *durationpb.Duration {
	if !b.has(name) {
		return nil
	}
	return &durationpb.Duration{Seconds: int64(b.count(name, 0))}
}

func (b body) object(name string) *structpb.Struct {
	return typed[*structpb.Value_StructValue](b, name, "an object").GetStructValue()
}

func (b body) array(name string) []*structpb.Value {
	return typed[*structpb.Value_ListValue](b, name, "an array").GetListValue().GetValues()
}

func (b body) texts(name string) []string {
	var texts []string
	for i, item := range b.array(name) {
		if item.GetStringValue() == "" {
			b.complain(fmt.Sprintf("%s[%d]", name, i), "must be a string that is not empty")
		}
		texts = append(texts, item.GetStringValue())
	}
	return texts
}

// within reads a member that is an object.
func (b body) within(name string) body { return body{b.object(name), b.path + name + ".", b.problems} }

// each reads a member that is an array of objects.
func (b body) each(name string) []body {
	var items []body
	for i, item := range b.array(name) {
		if at := fmt.Sprintf("%s[%d]", name, i); item.GetStructValue() == nil {
			b.complain(at, "must be an object")
		} else {
			items = append(items, body{item.GetStructValue(), b.path + at + ".", b.problems})
		}
	}
	return items
}

func (b body) names() []string { return slices.Sorted(maps.Keys(b.source.GetFields())) }
