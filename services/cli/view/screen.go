// Package view presents plans, runs and their output to a person. All text that
// a template, a name or a script supplies is made printable here.
package view

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

// tone is how a piece of text is set off. The colours are the terminal's own
// sixteen, which suit its background without our asking what that is.
type tone int

const (
	plain tone = iota
	strong
	faint
	good
	busy
	caution
	bad
)

func (t tone) style() lipgloss.Style {
	style := lipgloss.NewStyle()
	switch t {
	case strong:
		return style.Bold(true)
	case faint:
		return style.Faint(true)
	case good:
		return style.Foreground(lipgloss.Green)
	case busy:
		return style.Foreground(lipgloss.Cyan)
	case caution:
		return style.Foreground(lipgloss.Yellow)
	case bad:
		return style.Foreground(lipgloss.Red).Bold(true)
	default:
		return style
	}
}

// Screen is standard output or standard error. It remembers a failure to write.
type Screen struct {
	// Locate turns a path within the package into one that the reader can open.
	Locate func(file string) string

	w      io.Writer
	colour bool
	// size is nil unless the screen is a terminal that can be redrawn.
	size func() (width, height int)
	err  error
}

// NewScreen returns a screen that uses colour and redraws only on a terminal.
func NewScreen(w io.Writer) *Screen {
	s := &Screen{w: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		s.colour = os.Getenv("NO_COLOR") == ""
		s.size = func() (int, int) {
			width, height, err := term.GetSize(int(file.Fd()))
			if err != nil || width == 0 || height == 0 {
				return 80, 24
			}
			return width, height
		}
	}
	return s
}

// Write passes on text that is already fit to show.
func (s *Screen) Write(data []byte) (int, error) {
	written, err := s.w.Write(data)
	if s.err == nil {
		s.err = err
	}
	return written, err
}

// Terminal reports whether a person is reading the screen as it is written.
func (s *Screen) Terminal() bool { return s.size != nil }

// Err returns the first failure to write.
func (s *Screen) Err() error { return s.err }

func (s *Screen) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

// Sayf prints a message and a newline.
func (s *Screen) Sayf(format string, args ...any) {
	s.printf("%s\n", printable.Text(fmt.Sprintf(format, args...)))
}

// Error prints why a command failed.
func (s *Screen) Error(err error) {
	s.printf("%s %s\n", s.paint(bad, "error:"), printable.Text(err.Error()))
}

// maxAlike is how many warnings with one code are shown, so that they do not bury the rest.
const maxAlike = 20

// Diagnostics prints findings about a template.
func (s *Screen) Diagnostics(diagnostics []*modelv1.Diagnostic) {
	var text strings.Builder
	renderer := s.renderer()
	warnings := map[string]int{}
	for _, d := range diagnostics {
		if d.GetSeverity() == modelv1.Severity_SEVERITY_WARNING {
			if warnings[d.GetCode()]++; warnings[d.GetCode()] > maxAlike {
				continue
			}
		}
		text.WriteString(renderer.Text(d))
		text.WriteByte('\n')
	}
	for _, code := range slices.Sorted(maps.Keys(warnings)) {
		if more := warnings[code] - maxAlike; more > 0 {
			fmt.Fprintf(&text, "... and %s [%s]\n\n", Count(more, "more warning"), printable.Line(code))
		}
	}
	if text.Len() > 0 {
		s.printf("%s", text.String())
	}
}

func (s *Screen) renderer() diag.Renderer {
	tones := [...]tone{diag.RoleError: bad, diag.RoleWarning: caution, diag.RoleStrong: strong, diag.RoleFaint: faint}
	return diag.Renderer{Locate: s.Locate, Paint: func(role diag.Role, text string) string { return s.paint(tones[role], text) }}
}

func (s *Screen) paint(t tone, text string) string {
	if !s.colour || t == plain || text == "" {
		return text
	}
	return t.style().Render(text)
}
