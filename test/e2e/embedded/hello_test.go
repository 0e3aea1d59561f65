//go:build e2e

// Package embedded_test runs the tutti command with no server: all five services
// and NATS in one process, and further commands as that process's guests.
package embedded_test

import (
	"os"
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestHello(t *testing.T) {
	s := harness.New(t)
	r := s.RecordHello()

	s.Tutti("deploy", "hello", "--name", "hello", "--compute", "local", "-i", "directory="+s.Temp).Exits(0)
	r.InOrder("guestbook/create", "greeter/start", "visitor/start")
	s.VisitHello("hello", "Hello, world!")
	s.Tutti("logs", "hello").Exits(0).Says("Hello, world!")

	s.RemoveHello("hello")
	r.InOrder("greeter/stop", "guestbook/delete")
	r.Ran("guestbook/create", "greeter/start", "visitor/start", "greeter/stop", "guestbook/delete")
	if names := s.Deployments(); len(names) > 0 {
		t.Errorf("%q is listed after undeploy", names)
	}
}

func TestTwoHellosKeepApart(t *testing.T) {
	s := harness.New(t)
	deploy := func(name, input string) *harness.Process {
		return s.Start("tutti", "deploy", harness.Path(t, "examples/hello"), "--name", name,
			"--compute", "local", "-i", "directory="+s.Temp, "-i", input)
	}
	// They start together, so they also race for the home's lock.
	first, second := deploy("first", "greeting=Bonjour"), deploy("second", `name=$(echo "Zoë") *`)
	first.Wait().Exits(0)
	second.Wait().Exits(0)
	if names := s.Deployments(); !slices.Equal(names, []string{"first", "second"}) {
		t.Errorf("the deployments are %q", names)
	}

	s.VisitHello("first", "Bonjour, world!")
	s.RemoveHello("first")
	s.VisitHello("second", `Hello, $(echo "Zoë") *!`)
	s.RemoveHello("second")
}

func TestHelloUndeploysAfterAnyFailure(t *testing.T) {
	for _, script := range []string{"guestbook/create", "greeter/start", "visitor/start"} {
		t.Run(script, func(t *testing.T) {
			s := harness.New(t)
			s.RecordHello().Fail(script)
			directory := s.Mkdir("books")

			s.Tutti("deploy", "hello", "--name", "hello", "--compute", "local", "-i", "directory="+directory).Exits(1)
			s.Tutti("undeploy", "hello").Exits(0)
			if left, err := os.ReadDir(directory); err != nil || len(left) > 0 {
				t.Errorf("undeploy left %v (%v)", left, err)
			}
		})
	}
}
