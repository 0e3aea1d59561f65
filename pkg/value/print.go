package value

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	redacted = "(sensitive)"
	// describedLength is how many characters of a value a message shows.
	describedLength = 60
)

// String returns v as a script sees it: a single value as it was typed, a list
// or map as JSON, and null as nothing. It does not hide what is sensitive.
func String(v *modelv1.Value) string {
	if v.GetLiteral() != "" && !IsNull(v) {
		return v.GetLiteral()
	}
	switch kind := v.GetKind().(type) {
	case nil:
		return ""
	case *modelv1.Value_Boolean:
		return strconv.FormatBool(kind.Boolean)
	case *modelv1.Value_Integer:
		return strconv.FormatInt(kind.Integer, 10)
	case *modelv1.Value_Float:
		return formatFloat(kind.Float)
	case *modelv1.Value_Text:
		return kind.Text
	case *modelv1.Value_Bytes:
		return base64.StdEncoding.EncodeToString(kind.Bytes)
	case *modelv1.Value_Timestamp:
		return kind.Timestamp.GetText()
	case *modelv1.Value_Version:
		return kind.Version.GetText()
	case *modelv1.Value_Scalar:
		return kind.Scalar.GetText()
	}
	return string(AppendJSON(nil, v))
}

// formatFloat writes what YAML reads back as the same float.
func formatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return ".nan"
	case math.IsInf(f, 1):
		return ".inf"
	case math.IsInf(f, -1):
		return "-.inf"
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// Describe returns v for a message: short, on one line, free of control
// characters, and with nothing sensitive in it.
func Describe(v *modelv1.Value) string {
	switch {
	case Sensitive(v):
		return redacted
	case !Known(v):
		return "(known at run time)"
	case IsNull(v):
		return "null"
	}
	text := String(v)
	count := 0
	for i := range text {
		if count++; count > describedLength {
			text = text[:i] + "..."
			break
		}
	}
	if IsText(v) {
		return strconv.Quote(text)
	}
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return '?'
	}, text)
}

// KindName says what kind of value v is, with its article: "an integer".
func KindName(v *modelv1.Value) string {
	switch kind := v.GetKind().(type) {
	case nil:
		return "null"
	case *modelv1.Value_Boolean:
		return "a boolean"
	case *modelv1.Value_Integer:
		return "an integer"
	case *modelv1.Value_Float:
		return "a float"
	case *modelv1.Value_Text:
		return "a string"
	case *modelv1.Value_Bytes:
		return "bytes"
	case *modelv1.Value_Timestamp:
		return "a timestamp"
	case *modelv1.Value_Version:
		return "a version"
	case *modelv1.Value_Scalar:
		return "a " + kind.Scalar.GetType()
	case *modelv1.Value_List:
		return "a list"
	case *modelv1.Value_Map:
		return "a map"
	}
	return "a value known at run time"
}
