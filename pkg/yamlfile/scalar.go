package yamlfile

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/value"
)

// plainKind resolves an unquoted scalar (YAML 1.2 section 10.3.2). An integer
// that does not fit in 64 bits is a float, or text if it is not decimal.
func plainKind(text string) Kind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Boolean
	}
	if strings.IndexByte("0123456789+-.", text[0]) < 0 {
		return Text
	}
	if _, ok := value.ParseInteger(text); ok {
		return Integer
	}
	if _, ok := parseFloat(text); ok {
		return Float
	}
	return Text
}

func tagKind(tag string) (kind Kind, known bool) {
	switch tag {
	case "!!null":
		return Null, true
	case "!!bool":
		return Boolean, true
	case "!!int":
		return Integer, true
	case "!!float":
		return Float, true
	case "!!str", "!!binary", "!!timestamp":
		return Text, true
	case "!!seq":
		return List, true
	case "!!map":
		return Map, true
	default:
		return Null, false
	}
}

func parseFloat(text string) (float64, bool) {
	switch text {
	case ".nan", ".NaN", ".NAN":
		return math.NaN(), true
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1), true
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1), true
	}
	// Go also reads hexadecimal floats and the words "inf" and "nan".
	if strings.Trim(text, "0123456789+-.eE") != "" {
		return 0, false
	}
	f, err := strconv.ParseFloat(text, 64)
	// As in IEEE 754, what is too large rounds to infinity.
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// Bool returns the value of a Boolean node.
func (n *Node) Bool() bool { return strings.EqualFold(n.Text, "true") }

// Int returns the value of an Integer node.
func (n *Node) Int() int64 {
	i, _ := value.ParseInteger(n.Text)
	return i
}

// Float returns the value of a Float or Integer node.
func (n *Node) Float() float64 {
	if f, ok := parseFloat(n.Text); ok {
		return f
	}
	return float64(n.Int())
}
