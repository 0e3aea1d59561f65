package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RecordHello copies examples/hello to "hello" in the sandbox, and instruments it.
func (s *Sandbox) RecordHello() *Recorder {
	s.tb.Helper()
	s.CopyExample("hello")
	return s.Record("hello/scripts")
}

// VisitHello checks a deployment of examples/hello from outside: it has greeted
// its first visitor with reply, and its greeter answers another.
func (s *Sandbox) VisitHello(deployment, reply string) {
	s.tb.Helper()
	outputs := s.Outputs(deployment)
	if outputs["reply"] != reply {
		s.tb.Errorf("the output reply is %q, want %q", outputs["reply"], reply)
	}
	// Opening for reading too cannot block, should the greeter be gone.
	inbox, err := os.OpenFile(fmt.Sprint(outputs["inbox"]), os.O_RDWR, 0)
	Check(s.tb, err)
	defer inbox.Close()
	_, err = fmt.Fprintln(inbox, "Grace")
	Check(s.tb, err)

	greeting, _, _ := strings.Cut(reply, ", ")
	want := fmt.Sprintf("%s\n%s, Grace!\n", reply, greeting)
	Eventually(s.tb, fmt.Sprintf("the guestbook to read %q", want), func() bool {
		return Read(s.tb, fmt.Sprint(outputs["guestbook"])) == want
	})
}

// RemoveHello undeploys examples/hello, and checks that its greeter and its
// folder have gone.
func (s *Sandbox) RemoveHello(deployment string) {
	s.tb.Helper()
	inbox := fmt.Sprint(s.Outputs(deployment)["inbox"])
	s.Tutti("undeploy", deployment).Exits(0)
	if _, err := os.Stat(filepath.Dir(inbox)); !os.IsNotExist(err) {
		s.tb.Errorf("undeploy left %s", filepath.Dir(inbox))
	}
	Eventually(s.tb, "the greeter to exit", func() bool {
		return !slices.ContainsFunc(s.Residents(), func(r Resident) bool { return slices.Contains(r.Arguments, inbox) })
	})
}
