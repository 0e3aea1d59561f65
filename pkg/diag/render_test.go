package diag_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func stretch(line, column, endColumn uint32) *modelv1.Range {
	return &modelv1.Range{File: "a.yaml", Line: line, Column: column, EndLine: line, EndColumn: endColumn}
}

func quoted(list *diag.List, text string) []*modelv1.Diagnostic {
	all := list.All()
	diag.AddSourceLines(all, fstest.MapFS{"a.yaml": {Data: []byte(text)}})
	return all
}

func TestText(t *testing.T) {
	var list diag.List
	list.Errorf("a", nil, "nowhere")
	list.Errorf("b", stretch(1, 7, 12), "unknown type").Hintf("did you mean X?").Relatedf(stretch(9, 2, 3), "defined here")
	list.Warnf("c", stretch(2, 5, 7), "title \x1b]0;x\a\nsecond line")
	list.Errorf("d", stretch(3, 11, 18), "too short").Sensitive(true)
	list.Errorf("e", stretch(4, 201, 202), "far along")
	list.Errorf("f", stretch(99, 1, 2), "past the end")

	var got strings.Builder
	renderer := diag.Renderer{Locate: func(file string) string { return "app/" + file }}
	for _, d := range quoted(&list, "\ufefftype: Wrong\r\n名前: \x1bx\rpassword: hunter2\n"+strings.Repeat("a", 200)+"X"+strings.Repeat("b", 200)) {
		got.WriteString(renderer.Text(d))
	}
	want := `error: nowhere [a]
app/a.yaml:1:7: error: unknown type [b]
  1 | type: Wrong
    |       ^^^^^
  hint: did you mean X?
  app/a.yaml:9:2: defined here
app/a.yaml:2:5: warning: title \x1b]0;x\a
    second line [c]
  2 | 名前: \x1bx
    |       ^^^^^
app/a.yaml:3:11: error: too short [d]
app/a.yaml:4:201: error: far along [e]
  4 | ...` + strings.Repeat("a", 40) + "X" + strings.Repeat("b", 79) + `...
    |    ` + strings.Repeat(" ", 40) + `^
app/a.yaml:99:1: error: past the end [f]
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestJSON(t *testing.T) {
	var list diag.List
	list.Warnf("b", stretch(1, 1, 2), "odd").Hintf("h").Relatedf(&modelv1.Range{File: "b.yaml", Line: 3}, "here")
	got, err := diag.Renderer{}.JSON(quoted(&list, "x: 1"))
	want := `[{"severity":"warning","code":"b","message":"odd","file":"a.yaml","line":1,"column":1,"end_line":1,"end_column":2,` +
		`"source_line":"x: 1","hint":"h","related":[{"message":"here","file":"b.yaml","line":3}]}]`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
