// Package printable makes text that users and their scripts wrote safe to show:
// nothing in it can move the cursor, retitle the window or reorder a line.
package printable

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\t' && r != '\n' || r == 0x7f
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) ||
		r == '\u2028' || r == '\u2029' || r == '\ufeff' || r == '\ufffe' || r == '\uffff'
}

// Text spells out control characters as Go does, apart from tabs and newlines.
func Text(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if unsafe(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// Line is Text for what must stay on one line and keep its width.
func Line(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Text(text), "\n", `\n`), "\t", `\t`)
}

// AppendJSON appends encoded JSON, escaping the control characters that JSON
// lets a string hold as they are. Its meaning stays the same.
func AppendJSON(dst, encoded []byte) []byte {
	start := 0
	for i := 0; i < len(encoded); {
		if encoded[i] < 0x7f {
			i++
			continue
		}
		r, size := utf8.DecodeRune(encoded[i:])
		if unsafe(r) {
			dst = fmt.Appendf(append(dst, encoded[start:i]...), `\u%04x`, r)
			start = i + size
		}
		i += size
	}
	return append(dst, encoded[start:]...)
}
