//go:build e2e

package security_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

const (
	// part is what the template derives from the secret. To find neither is to find no part.
	part   = "quixoticzephyr"
	secret = "correct-" + part + "-staple"
)

// search looks for texts in a sandbox's files and in its processes' arguments. It
// leaves out the folders that the test has filled.
func search(t *testing.T, s *harness.Sandbox, texts ...string) {
	t.Helper()
	var named bool
	harness.Check(t, filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
		var content []byte
		switch {
		case err != nil:
		case filepath.Dir(path) == s.Dir && slices.Contains([]string{"given", "tokens", "records"}, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular():
			content, err = os.ReadFile(path)
			lacks(t, path, path+string(content), texts...)
			named = named || strings.HasSuffix(path, ".blk") && strings.Contains(string(content), "default.vault")
		}
		if os.IsNotExist(err) {
			return nil
		}
		return err
	}))
	if !named {
		t.Error("the search does not even find the deployment's name in the store, where it is in clear")
	}
	for _, resident := range s.Residents() {
		lacks(t, "a process's arguments", strings.Join(resident.Arguments, " "), texts...)
	}
}

// followSecret takes a secret through a deployment that fails and is resumed, and
// searches at each stage, for it and for others.
func followSecret(t *testing.T, s *harness.Sandbox, start func(command string) *harness.Process, others ...string) {
	t.Helper()
	texts := append([]string{part}, others...)
	s.Unpack("testdata/secret.txtar", "vault")
	r := s.Record("vault")
	s.Write("given/inputs.yaml", []byte("password: "+secret))
	run := func(command string, status int) harness.Result {
		result := start(command).Wait().Exits(status)
		lacks(t, command, result.Output(), texts...)
		return result
	}
	inspect := func() {
		for _, command := range []string{"logs vault", "status vault", "outputs vault", "explain vault vault", "list", "audit"} {
			run(command, 0)
			run(command+" --format json", 0)
		}
		search(t, s, texts...)
	}
	events := start("events --format json")
	events.Await("(?i)following")

	run("plan vault --inputs given/inputs.yaml --name vault --out vault.plan --format json", 0)
	run("deploy vault --name vault --inputs given/inputs.yaml", 1).Says("cannot log in with")
	inspect()

	s.Write("mended", nil)
	release := r.Hold("start")
	resume := start("resume vault")
	r.Await("begin start")
	search(t, s, texts...)
	release()
	lacks(t, "resume", resume.Wait().Exits(0).Output(), texts...)
	run("backup vault.backup", 0)
	run("logs vault", 0).Says("the phrase is", "a part is", "connecting to")
	start("outputs vault --show-sensitive").Wait().Exits(0).Says("db://<" + secret + ">")
	inspect()

	events.Await("(?s)Standard.start.*succeeded")
	events.Signal(syscall.SIGINT)
	lacks(t, "the events", events.Wait().Output(), texts...)
	got := []string{r.Environment("create")["given"], r.Environment("configure")["part"], r.Environment("start")["url"]}
	if want := []string{secret, part, "db://<" + secret + ">"}; !slices.Equal(got, want) {
		t.Errorf("the scripts got %q, want %q", got, want)
	}
}

func TestSecretIsNowhereInClearEmbedded(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	followSecret(t, s, func(command string) *harness.Process { return s.Start("tutti", strings.Fields(command)...) })
}

func TestSecretAndTokenAreNowhereInClearOnAServer(t *testing.T) {
	s := newSite(t)
	agent := s.server.Agent("--pool", "orchestrator")
	admin := s.root.mint("second --role admin --all-projects")
	followSecret(t, s.sandbox, admin.start, admin.token.Reveal())
	lacks(t, "the logs of the server and the agent", s.server.Output()+agent.Output(), part, admin.token.Reveal(), s.root.token.Reveal())
}
