// Package diag collects and renders findings about what a user wrote. A user's
// mistake is a diagnostic; a Go error is for I/O and bugs.
package diag

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Code is the stable name of a kind of finding.
type Code string

// List gathers diagnostics. The zero value is ready to use.
type List struct {
	items  []*modelv1.Diagnostic
	errors int
	// compared counts the names that have been looked at for suggestions.
	compared int
}

// Finding is a diagnostic that has just been reported, and can be added to.
type Finding struct {
	d    *modelv1.Diagnostic
	list *List
}

// Reporter is Errorf, Warnf or their like, for a check whose severity its caller chooses.
type Reporter func(code Code, at *modelv1.Range, format string, args ...any) Finding

// Errorf reports something that stops the work.
func (l *List) Errorf(code Code, at *modelv1.Range, format string, args ...any) Finding {
	return l.report(modelv1.Severity_SEVERITY_ERROR, code, at, fmt.Sprintf(format, args...))
}

// Warnf reports something that the work can go on from.
func (l *List) Warnf(code Code, at *modelv1.Range, format string, args ...any) Finding {
	return l.report(modelv1.Severity_SEVERITY_WARNING, code, at, fmt.Sprintf(format, args...))
}

// Notef reports something that matters only to a strict reading.
func (l *List) Notef(code Code, at *modelv1.Range, format string, args ...any) Finding {
	return l.report(modelv1.Severity_SEVERITY_NOTE, code, at, fmt.Sprintf(format, args...))
}

func (l *List) report(severity modelv1.Severity, code Code, at *modelv1.Range, message string) Finding {
	d := &modelv1.Diagnostic{Severity: severity, Code: string(code), Message: message, Range: at}
	l.Add(d)
	return Finding{d, l}
}

// Add takes in diagnostics that were made elsewhere.
func (l *List) Add(diagnostics ...*modelv1.Diagnostic) {
	for _, d := range diagnostics {
		if isError(d) {
			l.errors++
		}
	}
	l.items = append(l.items, diagnostics...)
}

// Errors counts the errors so far, so that a caller can tell whether a step added any.
func (l *List) Errors() int { return l.errors }

// All returns the diagnostics in order of position. A definition that many
// nodes share is checked once for each, so repeats are dropped.
func (l *List) All() []*modelv1.Diagnostic {
	all := slices.Clone(l.items)
	slices.SortStableFunc(all, compare)
	return slices.CompactFunc(all, func(a, b *modelv1.Diagnostic) bool { return compare(a, b) == 0 })
}

func compare(a, b *modelv1.Diagnostic) int {
	return cmp.Or(
		cmp.Compare(a.GetRange().GetFile(), b.GetRange().GetFile()),
		cmp.Compare(a.GetRange().GetLine(), b.GetRange().GetLine()),
		cmp.Compare(a.GetRange().GetColumn(), b.GetRange().GetColumn()),
		cmp.Compare(a.GetSeverity(), b.GetSeverity()),
		cmp.Compare(a.GetCode(), b.GetCode()),
		cmp.Compare(a.GetMessage(), b.GetMessage()),
	)
}

// HasErrors reports whether any of the diagnostics is an error.
func HasErrors(diagnostics []*modelv1.Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, isError)
}

// Grade returns diagnostics as a user is to see them. A strict reading makes an
// error of each; any other drops the notes.
func Grade(diagnostics []*modelv1.Diagnostic, strict bool) []*modelv1.Diagnostic {
	graded := make([]*modelv1.Diagnostic, 0, len(diagnostics))
	for _, d := range diagnostics {
		if strict && !isError(d) {
			d = proto.CloneOf(d)
			d.Severity = modelv1.Severity_SEVERITY_ERROR
		}
		if d.GetSeverity() != modelv1.Severity_SEVERITY_NOTE {
			graded = append(graded, d)
		}
	}
	return graded
}

func isError(d *modelv1.Diagnostic) bool {
	return d.GetSeverity() == modelv1.Severity_SEVERITY_ERROR
}

// Hintf says what to do about the finding.
func (f Finding) Hintf(format string, args ...any) Finding {
	f.d.Hint = fmt.Sprintf(format, args...)
	return f
}

// Relatedf points at another place that explains the finding. It does nothing
// for a nil range, which is what built-in definitions have.
func (f Finding) Relatedf(at *modelv1.Range, format string, args ...any) Finding {
	if at == nil {
		return f
	}
	return f.Mentionf(at, format, args...)
}

// Mentionf is Relatedf for what is worth saying even if it is in no file, as a
// resource of the inventory is not.
func (f Finding) Mentionf(at *modelv1.Range, format string, args ...any) Finding {
	f.d.Related = append(f.d.Related, &modelv1.Related{Range: at, Message: fmt.Sprintf(format, args...)})
	return f
}

// Sensitive keeps the source line out of sight if it may hold a secret.
func (f Finding) Sensitive(sensitive bool) Finding {
	f.d.Sensitive = f.d.GetSensitive() || sensitive
	return f
}
