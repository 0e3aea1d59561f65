package yamlfile_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func TestJSON(t *testing.T) {
	root := read(t, "\t{\r\n\t\"é\"\n:\t[\"a\\/b \\ud83d\\ude00\", -1.5e3, null],\n\""+strings.Repeat("k", 2000)+"\": {}}")
	items := root.Lookup("é").Items
	if items[0].Text != "a/b 😀" || items[1].Float() != -1500 || items[2].Kind != yamlfile.Null || len(root.Entries) != 2 {
		t.Errorf("got %v", root.Value())
	}
	if got := span(items[0].Range()) + " " + span(items[1].Range()); got != "3:4-3:23 3:25-3:31" {
		t.Errorf("the ranges are %s", got)
	}
}

func TestEncodingsKeepPositions(t *testing.T) {
	const text = "a: 1\r\nb: {é: 1, é: 2}\r\n"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\ufeff" + text, little, big} {
		var diagnostics diag.List
		yamlfile.Read("f", []byte(saved), &diagnostics)
		all := diagnostics.All()
		diag.AddSourceLines(all, fstest.MapFS{"f": {Data: []byte(saved)}})
		if len(all) != 1 || span(all[0].GetRange()) != "2:11-2:12" || all[0].GetSourceLine() != "b: {é: 1, é: 2}" {
			t.Errorf("%q: %v", saved, all)
		}
	}
}

func TestLineSeparatorDoesNotShiftWhatIsQuoted(t *testing.T) {
	text := []byte("a: \"one\u2028two\"\na: 2\npassword: hunter2\n")
	var diagnostics diag.List
	yamlfile.Read("f", text, &diagnostics)
	all := diagnostics.All()
	diag.AddSourceLines(all, fstest.MapFS{"f": {Data: text}})
	if len(all) != 1 || all[0].GetSourceLine() != "a: 2" {
		t.Errorf("got %v", all)
	}
}

func TestSlipsAreNamed(t *testing.T) {
	for _, c := range []struct{ source, at, says string }{
		{"a:\n\tb: 1", "2:1", "with a tab"},
		{"a:\n  b: 1\n\tc: 2", "3:1", "with a tab"},
		{"é: note: this", "1:8", "a colon and a space"},
		{"a: “x: y”", "1:4", "curly quotes"},
		{"a: “x”", "1:4", "curly quotes"},
		{"a: 1\nb:\u00a02\nc: 3", "2:3", "non-breaking"},
		{"a:\n\u00a0\u00a0b: 1", "2:1", "non-breaking"},
		{"a: 1\nb: caf\xe9", "2:7", "not UTF-8"},
		{"```yaml\na: 1\n```", "1:1", "Markdown"},
		{"// note\n{\"a\": 1}", "1:1", "comments"},
		{"a: \x1b", "1:4", "U+001B"},
	} {
		var diagnostics diag.List
		yamlfile.Read("f", []byte(c.source), &diagnostics)
		if all := diagnostics.All(); len(all) != 1 || !strings.HasPrefix(span(all[0].GetRange()), c.at+"-") || !strings.Contains(all[0].GetMessage(), c.says) {
			t.Errorf("%q: got %v, want %q at %s", c.source, all, c.says, c.at)
		}
	}
}

func TestTextThatBeginsAsMarkupIsNotRepeated(t *testing.T) {
	for _, source := range []string{"password: !hunter2", "password: *hunter2"} {
		var diagnostics diag.List
		yamlfile.Read("f", []byte(source), &diagnostics)
		if all := diagnostics.All(); len(all) != 1 || strings.Contains(all[0].String(), "hunter2") || !strings.Contains(all[0].GetHint(), "in quotes") {
			t.Errorf("%q: %v", source, all)
		}
	}
}

func TestEscapedSlashGivesTheSameResult(t *testing.T) {
	const text = "a: &a {k: [1, 'x\\/y', !!str 2]}\nb:\n  <<: *a\n  c: |\n    z\nd: \"%s\"\n"
	escaped, plain := read(t, fmt.Sprintf(text, `\/`)), read(t, fmt.Sprintf(text, `\x2F`))
	if !value.Equal(escaped.Value(), plain.Value()) || escaped.Lookup("d").Text != "/" {
		t.Errorf("got %s, want %s", value.String(escaped.Value()), value.String(plain.Value()))
	}
	if got := span(escaped.Lookup("d").Range()); got != "6:4-6:8" {
		t.Errorf("the range is %s", got)
	}
}
