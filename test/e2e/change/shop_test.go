//go:build e2e

// Package change_test changes running deployments, and judges them by what their scripts did.
package change_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tutti-tosca/tutti/test/harness"
)

// shop is a deployment of testdata/shop.txtar, named "shop".
type shop struct {
	*harness.Sandbox
	*harness.Recorder
	t *testing.T
}

func deployShop(t *testing.T) *shop {
	t.Helper()
	t.Parallel()
	s := &shop{Sandbox: harness.New(t), t: t}
	s.Unpack("testdata/shop.txtar", "shop")
	s.Recorder = s.Record("shop")
	s.Tutti("deploy", "shop", "--name", "shop", "--compute", "local").Exits(0)
	s.did("one db create small", "one db configure 1", "one app configure 1", "one app start light")
	return s
}

// did checks what the scripts have done since it was last called, in order.
func (s *shop) did(want ...string) {
	s.t.Helper()
	got := strings.FieldsFunc(harness.Read(s.t, filepath.Join(s.Dir, "log")), func(c rune) bool { return c == '\n' })
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		s.t.Errorf("the scripts did (-want +got):\n%s", diff)
	}
	s.Write("log", nil)
	s.Clear()
}

func (s *shop) revisions(want int) {
	s.t.Helper()
	var history struct{ Revisions []any }
	if s.Tutti("history", "shop", "--format", "json").Exits(0).Decode(&history); len(history.Revisions) != want {
		s.t.Errorf("the history is %v, want %d revisions", history.Revisions, want)
	}
}

// edit replaces text in a file of the sandbox.
func edit(t *testing.T, s *harness.Sandbox, file, old, with string) {
	t.Helper()
	text := harness.Read(t, filepath.Join(s.Dir, file))
	if !strings.Contains(text, old) {
		t.Fatalf("%s does not have %q", file, old)
	}
	s.Write(file, []byte(strings.ReplaceAll(text, old, with)))
}

// holds checks a file's content. Empty means that it must not exist.
func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want || want == "" && err == nil {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}
