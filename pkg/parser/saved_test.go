package parser_test

import (
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/tutti-tosca/tutti/pkg/parser"
)

func TestSecretLineIsHiddenHoweverSaved(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a: 1\r\npassword: x: y\r\n")
	for _, saved := range []string{wide, "a: 1\rpassword: x: y\r"} {
		found := parser.Parse(fstest.MapFS{"f": {Data: []byte(saved)}}, "f", parser.Options{}).Diagnostics
		if len(found) != 1 || found[0].GetRange().GetLine() != 2 || !found[0].GetSensitive() {
			t.Errorf("%q: %v", saved, found)
		}
	}
}
