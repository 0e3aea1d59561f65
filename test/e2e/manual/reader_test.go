//go:build e2e

package manual_test

import (
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// reader does what a page says, in a sandbox.
type reader struct {
	*harness.Sandbox
	t *testing.T
	// console is the page that `tutti ui` showed.
	console string
}

func newReader(t *testing.T) *reader {
	t.Helper()
	return &reader{Sandbox: harness.New(t), t: t}
}

func (r *reader) follow(page string) {
	r.t.Helper()
	for _, b := range blocks(r.t, page) {
		switch {
		case b.options["file"] != "":
			r.save(b)
		case b.language == "sh", b.language == "console":
			for _, c := range b.commands() {
				r.run(c)
			}
		default:
			r.t.Fatalf("%s has a block that is neither commands nor a file:\n%s", page, b.text)
		}
	}
}

func (r *reader) save(b block) {
	r.t.Helper()
	name, text := b.options["file"], b.text
	if below, ok := b.options["below"]; ok {
		before, after, found := strings.Cut(harness.Read(r.t, filepath.Join(r.Dir, name)), below+"\n")
		if !found {
			r.t.Fatalf("%s has no line %q", name, below)
		}
		text = before + below + "\n" + text + after
	}
	r.Write(name, []byte(text))
}

func (r *reader) run(c command) {
	r.t.Helper()
	switch {
	case strings.HasPrefix(c.line, "make "):
		r.make(c.line)
	case strings.HasPrefix(c.line, "tutti ui"):
		r.browse(c.line)
	default:
		status := 0
		if strings.HasSuffix(c.line, "# exits with 1") {
			status = 1
		}
		printed := r.StartProgram("bash", "-c", "exec 2>&1; "+c.line).Wait().Exits(status).Stdout
		if !c.shows(printed) {
			r.t.Errorf("$ %s\n%s\nThe page shows:\n%s", c.line, printed, c.output)
		}
	}
}

// make runs in the checkout with the test's own Go caches, and the reader's
// home for "~". Targets that run tests are only looked up, or they would recurse.
func (r *reader) make(line string) {
	r.t.Helper()
	line, _, _ = strings.Cut(line, "#")
	arguments := strings.Fields(line)[1:]
	for i, argument := range arguments {
		arguments[i] = strings.ReplaceAll(argument, "~", r.Dir)
	}
	if target := arguments[0]; target == "test" || target == "e2e" {
		arguments = append(arguments, "--dry-run")
	}
	command := exec.Command("make", arguments...)
	command.Dir = harness.Path(r.t, ".")
	if out, err := command.CombinedOutput(); err != nil {
		r.t.Fatalf("%s: %v\n%s", line, err, out)
	}
}

// browse opens the URL that the command prints, and then presses Ctrl-C.
func (r *reader) browse(line string) {
	r.t.Helper()
	ui := r.StartProgram("bash", "-c", "exec "+line)
	response, err := http.Get(ui.Await(`(http://127\.0\.0\.1:\S+)\s`)[1])
	harness.Check(r.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	harness.Check(r.t, err)
	r.console = string(body)
	ui.Signal(syscall.SIGINT)
	ui.Wait()
}
