package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

// An excerpt shows at most excerptWidth characters of a line, of which at least
// excerptLead come before the range.
const (
	excerptWidth = 120
	excerptLead  = 40
)

// Role is the part that a piece of rendered text plays.
type Role int

// The roles that a Renderer asks to have painted.
const (
	RoleError Role = iota
	RoleWarning
	RoleStrong
	RoleFaint
)

// Renderer presents diagnostics. The zero value is ready to use.
type Renderer struct {
	// Locate turns a range's file into a path that the reader can open.
	Locate func(file string) string
	// Paint colours one line of text.
	Paint func(role Role, text string) string
}

// Text renders a diagnostic as a compiler does, ending with a newline.
func (r Renderer) Text(d *modelv1.Diagnostic) string {
	role := RoleWarning
	if isError(d) {
		role = RoleError
	}
	var text strings.Builder
	if place := r.Place(d.GetRange()); place != "" {
		text.WriteString(r.paint(RoleStrong, place+":") + " ")
	}
	fmt.Fprintf(&text, "%s %s %s\n", r.paint(role, severityName(d)+":"), hanging(d.GetMessage()),
		r.paint(RoleFaint, "["+printable.Line(d.GetCode())+"]"))
	if !d.GetSensitive() {
		text.WriteString(r.Excerpt(d.GetRange(), d.GetSourceLine(), role))
	}
	if d.GetHint() != "" {
		fmt.Fprintf(&text, "  %s %s\n", r.paint(RoleStrong, "hint:"), hanging(d.GetHint()))
	}
	for _, related := range d.GetRelated() {
		if related.GetRange() == nil {
			fmt.Fprintf(&text, "  %s\n", hanging(related.GetMessage()))
			continue
		}
		fmt.Fprintf(&text, "  %s %s\n", r.paint(RoleStrong, r.Place(related.GetRange())+":"), hanging(related.GetMessage()))
	}
	return text.String()
}

// Place renders as much of file:line:column as the range has.
func (r Renderer) Place(at *modelv1.Range) string {
	place := printable.Line(r.locate(at))
	for _, number := range []uint32{at.GetLine(), at.GetColumn()} {
		if number == 0 || place == "" {
			break
		}
		place += ":" + strconv.Itoa(int(number))
	}
	return place
}

// Excerpt renders the first line of a range with the range marked beneath it,
// or nothing if the line does not reach that far.
func (r Renderer) Excerpt(at *modelv1.Range, sourceLine string, role Role) string {
	line := []rune(strings.TrimRight(sourceLine, " \t"))
	start := max(int(at.GetColumn()), 1) - 1
	if len(line) == 0 || start > len(line) {
		return ""
	}
	end := len(line)
	switch {
	case at.GetEndLine() == 0:
		end = start + 1
	case at.GetEndLine() == at.GetLine():
		end = int(at.GetEndColumn()) - 1
	}
	from := max(0, min(start-excerptLead, len(line)-excerptWidth))
	to := min(len(line), from+excerptWidth)
	end = max(start, min(end, to))

	before, marked, after := spell(line[from:start]), spell(line[start:end]), spell(line[end:to])
	if from > 0 {
		before = "..." + before
	}
	if to < len(line) {
		after += "..."
	}
	number := strconv.Itoa(int(at.GetLine()))
	return fmt.Sprintf("  %s %s\n  %s %s%s\n",
		r.paint(RoleFaint, number+" |"), before+marked+after,
		r.paint(RoleFaint, strings.Repeat(" ", len(number))+" |"),
		strings.Repeat(" ", cells(before)), r.paint(role, strings.Repeat("^", max(1, cells(marked)))))
}

func (r Renderer) locate(at *modelv1.Range) string {
	if r.Locate == nil || at.GetFile() == "" {
		return at.GetFile()
	}
	return r.Locate(at.GetFile())
}

func (r Renderer) paint(role Role, text string) string {
	if r.Paint == nil {
		return text
	}
	return r.Paint(role, text)
}

func severityName(d *modelv1.Diagnostic) string {
	if isError(d) {
		return "error"
	}
	return "warning"
}

// hanging indents a message's later lines, so that none passes for a diagnostic.
func hanging(message string) string {
	return strings.ReplaceAll(printable.Text(message), "\n", "\n    ")
}

func spell(part []rune) string {
	return printable.Text(strings.ReplaceAll(string(part), "\t", "    "))
}

// cells is how many columns of a terminal the text takes.
func cells(text string) int {
	count := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			count += 2
		case !unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
			count++
		}
	}
	return count
}
