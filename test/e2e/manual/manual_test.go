//go:build e2e

// Package manual_test types the commands that the manual shows, taken from the
// Markdown itself, and holds their output against the page's.
package manual_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestReadme(t *testing.T) {
	r := newReader(t)
	r.Setenv("PATH", filepath.Join(r.Dir, ".local", "bin")+":"+os.Getenv("PATH"))
	r.follow("README.md")

	if _, err := os.Stat(filepath.Join(r.Dir, ".local", "bin", "tutti")); err != nil {
		t.Errorf("the README did not install tutti: %v", err)
	}
	if !strings.Contains(r.console, "/deployments/first") {
		t.Errorf("the console did not list the deployment:\n%s", r.console)
	}
	r.Tutti("history", "first").Exits(1)
}

func TestTutorial(t *testing.T) {
	r := newReader(t)
	r.Setenv("PATH", filepath.Dir(harness.Binary(t, "tutti"))+":"+os.Getenv("PATH"))
	r.follow("docs/tutorial.md")

	if _, err := os.Stat(r.Home); err != nil {
		t.Errorf("the tutorial deployed nothing: %v", err)
	}
	if left := r.Deployments(); len(left) != 0 {
		t.Errorf("the tutorial leaves %v deployed", left)
	}
}

func TestTheCommandsPageHasEveryCommand(t *testing.T) {
	page := harness.Read(t, harness.Path(t, "docs/cli.md"))
	help := harness.New(t).Tutti("--help").Exits(0).Stdout
	commands := regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`).FindAllStringSubmatch(help, -1)
	if len(commands) == 0 {
		t.Fatalf("no commands in:\n%s", help)
	}
	for _, command := range commands {
		if name := command[1]; name != "help" && !regexp.MustCompile("(?m)^\\| (`[^`]*`, )*`"+name+"[ `]").MatchString(page) {
			t.Errorf("docs/cli.md has no row for `tutti %s`", name)
		}
	}
}
