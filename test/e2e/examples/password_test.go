//go:build e2e

package examples_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestANewPasswordRunsOnlyWhatReadsIt(t *testing.T) {
	t.Parallel()
	const first, second = "first-secret", "second-secret"
	s := harness.New(t)
	s.CopyExample("password")
	r, database := s.Record("password/scripts"), filepath.Join(s.Dir, "db")
	s.Tutti("deploy", "password", "--name", "db", "-i", "directory="+database, "-i", "password="+first).Exits(0)
	r.Clear()

	shown := s.Tutti("plan", "--name", "db", "-i", "password="+second).Exits(0).Says("database_0", "target_changed").Output()
	r.Ran()
	shown += s.Tutti("update", "db", "-i", "password="+second).Exits(0).Says("target_changed").Output()
	r.Ran("database/configure", "client/log_in", "client/log_in")
	r.InOrder("database/configure", "client/log_in")
	if got := harness.Read(t, filepath.Join(database, "password.sha256")); !strings.HasPrefix(got, fmt.Sprintf("%x", sha256.Sum256([]byte(second)))) {
		t.Errorf("the database has the hash %q", got)
	}
	sessions := strings.Fields(harness.Read(t, filepath.Join(database, "sessions")))
	if slices.Sort(sessions); !slices.Equal(sessions, []string{"reports", "shop"}) {
		t.Errorf("the sessions are %q", sessions)
	}
	shown += s.Tutti("history", "db").Exits(0).Output()
	if strings.Contains(shown, first) || strings.Contains(shown, second) {
		t.Errorf("a password was shown:\n%s", shown)
	}

	r.Clear()
	s.Tutti("update", "db", "-i", "password="+second).Exits(0)
	s.Tutti("update", "db", "-i", "directory="+database+"2").Exits(1).Says("database_0", "--allow-replace")
	r.Ran()
	s.Tutti("undeploy", "db").Exits(0)
	r.Ran("database/delete")
}
