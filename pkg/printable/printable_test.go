package printable_test

import (
	"testing"

	"github.com/tutti-tosca/tutti/pkg/printable"
)

func TestControlCharactersAreSpelledOut(t *testing.T) {
	const text = "é\t\x1b[2J\r\u009b\u202e\xff\n"
	for _, test := range [][2]string{
		{printable.Text(text), "é\t" + `\x1b[2J\r\u009b\u202e` + "\ufffd\n"},
		{printable.Line(text), `é\t\x1b[2J\r\u009b\u202e` + "\ufffd" + `\n`},
		{string(printable.AppendJSON([]byte("["), []byte("\"é\x7f\u009b\""))), `["é\u007f\u009b"`},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
}
