package yamlfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func read(t *testing.T, source string) *yamlfile.Node {
	t.Helper()
	var diagnostics diag.List
	root := yamlfile.Read("f.yaml", []byte(source), &diagnostics)
	if all := diagnostics.All(); len(all) > 0 {
		t.Fatalf("%q: %v", source, all)
	}
	return root
}

func span(r *modelv1.Range) string {
	return fmt.Sprintf("%d:%d-%d:%d", r.GetLine(), r.GetColumn(), r.GetEndLine(), r.GetEndColumn())
}

func TestCoreSchema(t *testing.T) {
	for kind, sources := range map[yamlfile.Kind][]string{
		yamlfile.Null:    {"", "~", "NULL", "# nothing"},
		yamlfile.Boolean: {"true", "False", `!!bool "true"`},
		yamlfile.Integer: {"0777", "-3", "+3", "0x1F", "0o17", `!!int "4"`},
		yamlfile.Float:   {"1.10", "1e3", ".5", "-.inf", ".NaN", "!!float 1", "99999999999999999999"},
		yamlfile.Text:    {"yes", "off", "1_000", "0b1", "2001-12-14", "1.2.3", "12:30", "+inf", `"1"`, "!!str 1", "0x1p2"},
	} {
		for _, source := range sources {
			if got := read(t, source).Kind; got != kind {
				t.Errorf("%q is %s, want %s", source, got, kind)
			}
		}
	}
}

func TestNumbersKeepTheirText(t *testing.T) {
	if v := read(t, "0777").Value(); v.GetInteger() != 777 || v.GetLiteral() != "0777" {
		t.Errorf("0777 is %v", v)
	}
	if v := read(t, "1.10").Value(); v.GetFloat() != 1.1 || v.GetLiteral() != "1.10" {
		t.Errorf("1.10 is %v", v)
	}
	if v := read(t, "12").Value(); v.GetInteger() != 12 || v.GetLiteral() != "" {
		t.Errorf("12 is %v", v)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := read(t, "a: {x: 1, y: 2}\nb: {y: 3, x: 1}").Value()
	for _, source := range []string{
		"\ufeffa: {x: 1, y: 2}\r\nb:\r\n  y: 3\r\n  x: 1\r\n",
		"# c\n%YAML 1.2\n---\na: {x: 1, y: 2}\nb: {y: 3, x: 1}\n---\n",
		"a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}",
		"a: &a {x: 1, y: 2}\nb: {<<: [{y: 3}, *a]}",
		`{"a": {"x": 1, "y": 2}, "b": {"y": 3, "x": 1}}`,
	} {
		if got := read(t, source).Value(); !value.Equal(got, want) {
			t.Errorf("%q is %s", source, value.String(got))
		}
	}
}

func TestRanges(t *testing.T) {
	for source, want := range map[string]string{
		"k: café au lait # c":    "1:4-1:16",
		"é: 1\r\nk: 'it''s'":     "2:4-2:11",
		`k: "a\"b" `:             "1:4-1:10",
		"k: { a: [1, [] ], }":    "1:4-1:20",
		"k: [a: 1 ]":             "1:4-1:11",
		"k:\n  - a\n  - bc\n":    "2:3-3:7",
		"k: folded\n  over\n":    "1:4-0:0",
		"k: |\n  a block\nz: 1":  "1:4-0:0",
		"a: &a x\nk: [*a, *a]\n": "2:4-2:12",
	} {
		if got := span(read(t, source).Lookup("k").Range()); got != want {
			t.Errorf("%q: %s, want %s", source, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	var bomb, wide strings.Builder
	bomb.WriteString("a0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for i := range 20 {
		fmt.Fprintf(&bomb, "a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
		fmt.Fprintf(&wide, "k%d: 1\n", i)
	}
	nest := func(inner string) string { return strings.Repeat("[", 150) + inner + strings.Repeat("]", 150) }
	for _, c := range []struct {
		source string
		code   diag.Code
		at     string
	}{
		{"a: 1\nb: 2\na: 3", diag.DuplicateKey, "3:1"},
		{wide.String() + "k19: 2", diag.DuplicateKey, "21:1"},
		{"a: &a [*a]", diag.AliasCycle, "1:8"},
		{bomb.String(), diag.LimitExceeded, "7:18"},
		{nest(nest("")), diag.LimitExceeded, "1:202"},
		{"a: &a " + nest("") + "\nb: " + nest("*a"), diag.LimitExceeded, "2:154"},
		{"a: 1\n---\nb: 2", diag.ExtraDocument, "2:1"},
		{"a:\n  b: 1\n  c: 2\n d: 3\n", diag.YAMLSyntax, "4:2"},
		{"a: *nowhere", diag.YAMLSyntax, "1:4"},
		{"a: {<<: 1}", diag.YAMLSyntax, "1:9"},
		{"a: !!int x", diag.YAMLSyntax, "1:4"},
		{"a: !include b", diag.Unsupported, "1:4"},
	} {
		var diagnostics diag.List
		v := yamlfile.ReadValue("f.yaml", []byte(c.source), &diagnostics)
		all := diagnostics.All()
		if v != nil || len(all) != 1 || all[0].Code != string(c.code) || !strings.HasPrefix(span(all[0].Range), c.at+"-") {
			t.Errorf("%.40q: got %v, want %s at %s", c.source, all, c.code, c.at)
		}
	}
}
