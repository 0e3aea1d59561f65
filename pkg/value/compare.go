package value

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Equal reports whether two values mean the same: 2 equals 2.0, 1 GB equals
// 1000 MB, and the order of a map does not count. Nor do ranges and marks.
func Equal(a, b *modelv1.Value) bool {
	if order, ok := Compare(a, b); ok {
		return order == 0
	}
	switch kind := a.GetKind().(type) {
	case nil:
		return IsNull(b)
	case *modelv1.Value_Boolean:
		return IsBool(b) && kind.Boolean == b.GetBoolean()
	case *modelv1.Value_Float:
		return math.IsNaN(kind.Float) && math.IsNaN(b.GetFloat())
	case *modelv1.Value_Bytes:
		other, ok := b.GetKind().(*modelv1.Value_Bytes)
		return ok && bytes.Equal(kind.Bytes, other.Bytes)
	case *modelv1.Value_List:
		return b.GetList() != nil && slices.EqualFunc(kind.List.GetItems(), b.GetList().GetItems(), Equal)
	case *modelv1.Value_Map:
		return b.GetMap() != nil && len(kind.Map.GetEntries()) == len(b.GetMap().GetEntries()) && Key(a) == Key(b)
	}
	return IsStub(a) && IsStub(b) && Key(a) == Key(b)
}

// Compare orders two numbers, strings, timestamps, versions or scalars of one
// type. It reports false for any other pair.
func Compare(a, b *modelv1.Value) (order int, ok bool) {
	switch x := a.GetKind().(type) {
	case *modelv1.Value_Integer:
		switch y := b.GetKind().(type) {
		case *modelv1.Value_Integer:
			return cmp.Compare(x.Integer, y.Integer), true
		case *modelv1.Value_Float:
			return compareExactly(x.Integer, y.Float), !math.IsNaN(y.Float)
		}
	case *modelv1.Value_Float:
		switch y := b.GetKind().(type) {
		case *modelv1.Value_Integer:
			return -compareExactly(y.Integer, x.Float), !math.IsNaN(x.Float)
		case *modelv1.Value_Float:
			return cmp.Compare(x.Float, y.Float), !math.IsNaN(x.Float) && !math.IsNaN(y.Float)
		}
	case *modelv1.Value_Text:
		if IsText(b) {
			return strings.Compare(x.Text, b.GetText()), true
		}
	case *modelv1.Value_Timestamp:
		if y := b.GetTimestamp(); y != nil {
			return cmp.Or(
				cmp.Compare(x.Timestamp.GetUnixSeconds(), y.GetUnixSeconds()),
				cmp.Compare(x.Timestamp.GetNanos(), y.GetNanos()),
			), true
		}
	case *modelv1.Value_Version:
		if y := b.GetVersion(); y != nil {
			return compareVersions(x.Version, y)
		}
	case *modelv1.Value_Scalar:
		if y := b.GetScalar(); y != nil && y.GetType() == x.Scalar.GetType() {
			return cmp.Compare(x.Scalar.GetMagnitude(), y.GetMagnitude()), true
		}
	}
	return 0, false
}

// compareExactly does not round i to a float, which loses digits above 2^53.
func compareExactly(i int64, f float64) int {
	whole, ok := Whole(math.Trunc(f))
	if !ok {
		return cmp.Compare(0, f)
	}
	return cmp.Or(cmp.Compare(i, whole), cmp.Compare(float64(whole), f))
}

// Key returns a string that two values share exactly when they are Equal, for
// use in sets. It is not for people to read, and hides nothing sensitive.
func Key(v *modelv1.Value) string { return string(appendKey(make([]byte, 0, 64), v)) }

func appendKey(dst []byte, v *modelv1.Value) []byte {
	switch kind := v.GetKind().(type) {
	case nil:
		return append(dst, '~')
	case *modelv1.Value_Boolean:
		return strconv.AppendBool(dst, kind.Boolean)
	case *modelv1.Value_Integer:
		return strconv.AppendInt(dst, kind.Integer, 10)
	case *modelv1.Value_Float:
		if whole, ok := Whole(kind.Float); ok {
			return strconv.AppendInt(dst, whole, 10)
		}
		return strconv.AppendFloat(dst, kind.Float, 'e', -1, 64)
	case *modelv1.Value_Text:
		return appendTexts(append(dst, 's'), kind.Text)
	case *modelv1.Value_Bytes:
		return fmt.Appendf(dst, "b%x", kind.Bytes)
	case *modelv1.Value_Timestamp:
		return fmt.Appendf(dst, "t%d.%d", kind.Timestamp.GetUnixSeconds(), kind.Timestamp.GetNanos())
	case *modelv1.Value_Version:
		x := kind.Version
		return fmt.Appendf(dst, "v%d.%d.%d%q%d", x.GetMajor(), x.GetMinor(), x.GetFix(), x.GetQualifier(), x.GetBuild())
	case *modelv1.Value_Scalar:
		return appendKey(fmt.Appendf(dst, "u%q", kind.Scalar.GetType()), Float(kind.Scalar.GetMagnitude()))
	case *modelv1.Value_Map:
		entries := make([]string, len(kind.Map.GetEntries()))
		for i, entry := range kind.Map.GetEntries() {
			entries[i] = Key(entry.GetKey()) + "=" + Key(entry.GetValue())
		}
		slices.Sort(entries)
		return fmt.Appendf(dst, "{%s}", strings.Join(entries, ","))
	case *modelv1.Value_Call:
		dst = appendTexts(append(dst, 'c'), kind.Call.GetFunction())
	case *modelv1.Value_Reference:
		r := kind.Reference
		dst = appendTexts(append(dst, 'r'), r.GetOwner(), r.GetCapability(), r.GetOperation(), r.GetName())
	}
	dst = append(dst, '[')
	for _, part := range sequence(v) {
		dst = append(appendKey(dst, part), ',')
	}
	return append(dst, ']')
}

// appendTexts puts its length before each text, so that none can pass for the end of another.
func appendTexts(dst []byte, texts ...string) []byte {
	for _, text := range texts {
		dst = append(append(strconv.AppendInt(dst, int64(len(text)), 10), ':'), text...)
	}
	return dst
}
