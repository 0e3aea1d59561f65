package yamlfile

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	yamlv4 "go.yaml.in/yaml/v4"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/textfile"
)

const (
	noBreakSpace = "\u00a0"
	curlyQuotes  = "“”„‘’"

	noBreakMessage = "this is a non-breaking space (U+00A0), which YAML does not take for a space"
	noBreakHint    = "type an ordinary space in its place"
	slashesMessage = `neither YAML nor JSON has "//" comments`
	slashesHint    = `remove the comment, or start it with "#"`
	curlyMessage   = "these are curly quotes, which YAML does not take for quotes"
	curlyHint      = `use straight quotes: " or '`
	quoteHint      = "if it is text, put it in quotes"
)

// reportSyntax explains an error of decode. No message repeats the file's text, which may be secret.
func reportSyntax(file string, data []byte, cause error, diagnostics *diag.List) {
	if reportUnprintable(file, data, diagnostics) {
		return
	}
	at := &modelv1.Range{File: file, Line: 1, Column: 1}
	message := strings.TrimPrefix(cause.Error(), "yaml: ")
	located, ok := errors.AsType[*yamlv4.LoadError](cause)
	if ok && located.Mark.Line > 0 {
		at.Line, at.Column = uint32(located.Mark.Line), uint32(max(located.Mark.Column, 1))
		message = located.Message
	}
	if strings.Contains(message, "exceeded max depth") {
		diagnostics.Errorf(diag.LimitExceeded, at, "lists and maps nest more than %d deep", MaxDepth)
		return
	}
	if strings.Contains(message, "unknown anchor") {
		diagnostics.Errorf(diag.YAMLSyntax, at, `the "*" here begins an alias, and no anchor above has its name`).Hintf(quoteHint)
		return
	}
	if reportTyping(at, textfile.YAMLLines(data), message, diagnostics) {
		return
	}
	finding := diagnostics.Errorf(diag.YAMLSyntax, at, "this is not valid YAML: %s", message)
	if ok && located.ContextMark.Line > 0 && located.ContextMark != located.Mark {
		context := located.ContextMark
		finding.Relatedf(&modelv1.Range{File: file, Line: uint32(context.Line), Column: uint32(max(context.Column, 1))},
			"%s that starts here", located.ContextMsg)
	}
}

// reportUnprintable finds the first character that no YAML file may have (YAML 1.2 section 5.1).
func reportUnprintable(file string, data []byte, diagnostics *diag.List) bool {
	for c := newCursor(data); len(c.rest) > 0; c.step() {
		r, size := utf8.DecodeRune(c.rest)
		invalid := r == utf8.RuneError && size == 1
		if !invalid && (!unicode.IsControl(r) || unicode.IsSpace(r) && r != '\v' && r != '\f') {
			continue
		}
		at := &modelv1.Range{File: file, Line: c.at.line, Column: c.at.column}
		if invalid || r == 0 {
			diagnostics.Errorf(diag.YAMLSyntax, at, "this is not UTF-8 text").Hintf("save the file as UTF-8")
		} else {
			diagnostics.Errorf(diag.YAMLSyntax, at, "YAML does not allow the control character %U", r).Hintf("remove it")
		}
		return true
	}
	return false
}

// reportTyping names the cause of a syntax error, if it is a common slip.
func reportTyping(at *modelv1.Range, lines []string, message string, diagnostics *diag.List) bool {
	index := min(int(at.GetLine()), len(lines)) - 1
	report := func(index, offset int, message, hint string) bool {
		line, column := uint32(index+1), uint32(utf8.RuneCountInString(lines[index][:offset])+1)
		diagnostics.Errorf(diag.YAMLSyntax, &modelv1.Range{File: at.GetFile(), Line: line, Column: column, EndLine: line, EndColumn: column + 1},
			"%s", message).Hintf("%s", hint)
		return true
	}
	switch {
	case strings.HasPrefix(lines[0], "```"):
		return report(0, 0, "this is a Markdown fence, not YAML", "remove the lines that start with ```")
	case strings.HasPrefix(lines[0], "//"):
		return report(0, 0, slashesMessage, slashesHint)
	}
	for i := index; i >= max(index-1, 0); i-- {
		if text := strings.TrimLeft(lines[i], " \t"); strings.HasPrefix(text, "//") {
			return report(i, len(lines[i])-len(text), slashesMessage, slashesHint)
		}
	}
	line := lines[index]
	indentation := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	if tab := strings.IndexByte(indentation, '\t'); tab >= 0 && int(at.GetColumn()) <= len(indentation)+1 {
		return report(index, tab, "this line is indented with a tab, which YAML does not allow", "indent with spaces")
	}
	// A line that is not the key it seems to be is often noticed only on the next.
	for i := index; i >= max(index-1, 0); i-- {
		if offset := strayNoBreakSpace(lines[i]); offset >= 0 {
			return report(i, offset, noBreakMessage, noBreakHint)
		}
	}
	_, rest, isEntry := strings.Cut(line, ": ")
	rest = strings.TrimLeft(rest, " ")
	if first, _ := utf8.DecodeRuneInString(rest); strings.ContainsRune(curlyQuotes, first) {
		return report(index, len(line)-len(rest), curlyMessage, curlyHint)
	}
	if colon := strings.Index(rest+" ", ": "); isEntry && colon >= 0 && strings.Contains(message, "mapping values are not allowed") &&
		int(at.GetColumn()) > utf8.RuneCountInString(line[:len(line)-len(rest)]) {
		return report(index, len(line)-len(rest)+colon, "a colon and a space cannot be in a value without quotes", "put the value in quotes")
	}
	return false
}

// strayNoBreakSpace finds one where YAML needs a space: in the indentation, or after a colon or dash.
func strayNoBreakSpace(line string) int {
	if rest := strings.TrimLeft(line, " -"); strings.HasPrefix(rest, noBreakSpace) {
		return len(line) - len(rest)
	}
	if key, rest, _ := strings.Cut(line, ":"); strings.HasPrefix(rest, noBreakSpace) {
		return len(key) + 1
	}
	return -1
}

// checkPlain looks at an unquoted scalar for what a word processor leaves: YAML
// reads it as part of the text, which is seldom what was meant.
func (b *builder) checkPlain(n *Node) {
	first, size := utf8.DecodeRuneInString(n.Text)
	last, _ := utf8.DecodeLastRuneInString(n.Text[size:])
	switch {
	case len(n.Text) > size && first < utf8.RuneSelf && last < utf8.RuneSelf && !strings.Contains(n.Text, noBreakSpace):
	case strings.ContainsRune(curlyQuotes, first) && strings.ContainsRune(curlyQuotes, last):
		b.diagnostics.Warnf(diag.LookalikeCharacter, n.Range(), "%s, so they are part of the text", curlyMessage).Hintf(curlyHint)
	case strayNoBreakSpace(n.Text) >= 0 || strings.HasSuffix(n.Text, noBreakSpace):
		b.diagnostics.Warnf(diag.LookalikeCharacter, n.Range(), "this has a non-breaking space (U+00A0), which YAML takes as part of the text").
			Hintf("%s, or put the text in quotes", noBreakHint)
	}
}
