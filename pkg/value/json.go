package value

import (
	"math"
	"strconv"
	"unicode/utf8"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// AppendJSON appends v as plain JSON. What JSON has no kind for is a string, and
// a stub is {"$function": [arguments]}. It does not hide what is sensitive:
// Redact does, and what that leaves is written as "(sensitive)".
func AppendJSON(dst []byte, v *modelv1.Value) []byte {
	switch kind := v.GetKind().(type) {
	case nil:
		if v.GetSensitive() {
			return AppendJSONString(dst, redacted)
		}
		return append(dst, "null"...)
	case *modelv1.Value_Boolean:
		return strconv.AppendBool(dst, kind.Boolean)
	case *modelv1.Value_Integer:
		return strconv.AppendInt(dst, kind.Integer, 10)
	case *modelv1.Value_Float:
		if math.IsNaN(kind.Float) || math.IsInf(kind.Float, 0) {
			return AppendJSONString(dst, formatFloat(kind.Float))
		}
		return append(dst, formatFloat(kind.Float)...)
	case *modelv1.Value_List:
		return appendArray(dst, kind.List.GetItems())
	case *modelv1.Value_Map:
		return appendObject(dst, kind.Map.GetEntries())
	case *modelv1.Value_Call:
		return appendCall(dst, kind.Call)
	case *modelv1.Value_Reference:
		return appendCall(dst, asCall(kind.Reference))
	}
	return AppendJSONString(dst, String(v))
}

func appendArray(dst []byte, items []*modelv1.Value) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendJSON(dst, item)
	}
	return append(dst, ']')
}

func appendObject(dst []byte, entries []*modelv1.Entry) []byte {
	dst = append(dst, '{')
	for i, entry := range entries {
		if i > 0 {
			dst = append(dst, ',')
		}
		key := String(entry.GetKey())
		if IsNull(entry.GetKey()) && entry.GetKey().GetSensitive() {
			key = redacted
		}
		dst = AppendJSON(append(AppendJSONString(dst, key), ':'), entry.GetValue())
	}
	return append(dst, '}')
}

func appendCall(dst []byte, call *modelv1.Call) []byte {
	dst = AppendJSONString(append(dst, '{'), "$"+call.GetFunction())
	return append(appendArray(append(dst, ':'), call.GetArguments()), '}')
}

// asCall returns the query that a reference stands for.
func asCall(r *modelv1.Reference) *modelv1.Call {
	function, arguments := "get_attribute", []*modelv1.Value{Text(r.GetOwner())}
	if r.GetCapability() != "" {
		arguments = append(arguments, Text("CAPABILITY"), Text(r.GetCapability()))
	}
	if r.GetOperation() != "" {
		function, arguments = "get_operation_output", append(arguments, Text(r.GetOperation()))
	}
	return &modelv1.Call{Function: function, Arguments: append(append(arguments, Text(r.GetName())), r.GetPath()...)}
}

// AppendJSONString appends s as a JSON string. Unlike encoding/json, it does not
// allocate. Every control character is escaped, so the result is safe on a terminal.
func AppendJSONString(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, '\\', 'n')
		case r == '\t':
			dst = append(dst, '\\', 't')
		case r < ' ' || r >= 0x7f && r <= 0x9f:
			dst = append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&0xf])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
