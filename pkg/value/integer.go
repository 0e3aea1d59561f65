package value

import (
	"math"
	"strconv"
	"strings"
)

// ParseInteger follows YAML 1.2, in which a leading zero does not mean octal and no "_" stands among the digits.
func ParseInteger(text string) (int64, bool) {
	base := 10
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0o") {
		base = 0
	}
	i, err := strconv.ParseInt(text, base, 64)
	return i, err == nil && !strings.Contains(text, "_")
}

// Whole returns the integer that equals f, if there is one.
func Whole(f float64) (int64, bool) {
	if f != math.Trunc(f) || f < -(1<<63) || f >= 1<<63 {
		return 0, false
	}
	return int64(f), true
}
