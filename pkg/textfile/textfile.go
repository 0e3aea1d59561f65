// Package textfile turns the bytes of a saved file into UTF-8, the same way for
// whatever reads the file and whatever quotes it.
package textfile

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode removes a byte-order mark, and converts from UTF-16 if the mark says
// so. Other bytes stay as they are, for the reader to judge.
func Decode(data []byte) []byte {
	// These decoders replace what they cannot read, and never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

// Lines decodes a file and splits it at each CR, LF or CRLF.
func Lines(data []byte) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(Decode(data))), "\n")
}

// YAMLLines is Lines as the YAML library numbers them, which like YAML 1.1 also breaks at NEL, LS and PS.
func YAMLLines(data []byte) []string {
	breaks := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")
	return strings.Split(breaks.Replace(string(Decode(data))), "\n")
}
