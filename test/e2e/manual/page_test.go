//go:build e2e

package manual_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// block is a fenced block of a page. One in `sh` holds a command a line. One in
// `console` holds commands after "$ ", each followed by its output. Any other
// has file=PATH after its language and is that file, or with below=TEXT goes
// into it under the first line that ends so.
type block struct {
	language string
	options  map[string]string
	text     string
}

// command is a line for the shell. Its output is empty if the page shows none.
type command struct{ line, output string }

var fence = regexp.MustCompile("(?ms)^```(\\w*)([^\n]*)\n(.*?)^```$")

func blocks(t *testing.T, page string) (found []block) {
	t.Helper()
	for _, match := range fence.FindAllStringSubmatch(harness.Read(t, harness.Path(t, page)), -1) {
		b := block{language: match[1], options: map[string]string{}, text: match[3]}
		for option := range strings.FieldsSeq(match[2]) {
			key, value, _ := strings.Cut(option, "=")
			b.options[key] = value
		}
		found = append(found, b)
	}
	return found
}

func (b block) commands() (found []command) {
	for line := range strings.Lines(b.text) {
		if typed, prompted := strings.CutPrefix(line, "$ "); prompted || b.language == "sh" {
			found = append(found, command{line: strings.TrimSpace(typed)})
		} else if len(found) > 0 {
			found[len(found)-1].output += line
		}
	}
	return found
}

// shows reports whether printed is the output that the page has. There "..."
// stands for any text, and the width of a gap does not count.
func (c command) shows(printed string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	parts := strings.Split(c.output, "...")
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(squeeze(part))
	}
	return c.output == "" || regexp.MustCompile("^"+strings.Join(parts, ".*")+"$").MatchString(squeeze(printed))
}

func TestOutputIsComparedWhole(t *testing.T) {
	shown := command{output: "done  in ...s\n...\nHello, Ada!\n"}
	for printed, want := range map[string]bool{
		"done in 2s\none\ntwo\nHello, Ada!\n": true,
		"done in 2s\nHello, world!\n":         false,
		"done in 2s\nHello, Ada!\nerror\n":    false,
		"Hello, Ada!\ndone in 2s\n":           false,
	} {
		if shown.shows(printed) != want {
			t.Errorf("shows(%q) is not %v", printed, want)
		}
	}
}
