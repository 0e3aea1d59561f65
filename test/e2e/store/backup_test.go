//go:build e2e

package store_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// replace destroys a server, and starts another at its address from the sandbox's file "backup".
func replace(t *testing.T, s *harness.Sandbox, old *harness.Server) (restored harness.Result) {
	t.Helper()
	key := s.Write("kept.key", []byte(harness.Read(t, filepath.Join(old.DataDir, "store.key"))))
	old.Kill()
	harness.Check(t, os.RemoveAll(old.DataDir))
	restored = s.Tutti("restore", "backup", "--key-file", key, "--data", "new").Exits(0)
	s.Serve("--data", "new", "--listen", old.Address)
	return restored
}

func TestRestoredServerUndeploysWithTheSameAgent(t *testing.T) {
	s := harness.New(t)
	r, server := chain(s, "shop"), s.Serve().Use()
	server.Agent("--pool", "orchestrator")
	s.Tutti("deploy", "shop", "--name", "shop").Exits(0)
	s.Tutti("backup", "backup").Exits(0)
	s.Tutti("restore", "backup", "--key-file", filepath.Join(server.DataDir, "store.key"), "--data", server.DataDir).Exits(1).Says("another process is using")
	// The restored store forgets this run, and gives its number to the undeploy.
	s.Tutti("run", "shop", "db:Standard.start").Exits(0)

	replace(t, s, server).Says("Restored 1 deployment")
	s.Tutti("logs", "shop").Exits(0).Says("db/create: end")
	s.Tutti("undeploy", "shop").Exits(0)
	r.Ran(slices.Concat(up, []string{"db/start"}, down)...)
	r.InOrder(down...)
}

func TestRestoredRunRepeatsNothingUnasked(t *testing.T) {
	s := harness.New(t)
	r, server := chain(s, "shop"), s.Serve().Use()
	server.Agent("--pool", "orchestrator")
	release := r.Hold("db/start")
	deploy := s.Start("tutti", "deploy", "shop", "--name", "shop")
	r.Await("begin db/start")
	s.Tutti("backup", "backup").Exits(0)
	release()
	deploy.Wait().Exits(0)

	replace(t, s, server).Says("The deploy of shop in project default is interrupted")
	s.AwaitState("shop", "interrupted")
	// The agent knows of both operations that ended after the backup.
	s.Tutti("resume", "shop").Exits(1).Says("db_0:Standard.start", "after the backup")
	s.Tutti("resume", "shop", "--skip")
	if s.Status("shop").Summary.State != "succeeded" {
		s.Tutti("resume", "shop", "--skip").Exits(0)
	}
	r.Ran(up...)
	s.Tutti("undeploy", "shop").Exits(0)
	r.Ran(slices.Concat(up, down)...)
}

func TestEmbeddedBackup(t *testing.T) {
	s := harness.New(t)
	r := chain(s, "shop")
	s.Tutti("backup", "backup").Exits(1).Says("nothing has been stored")
	s.Tutti("deploy", "shop", "--name", "shop").Exits(0)
	key := filepath.Join(s.Home, "store.key")
	s.Tutti("backup", key).Exits(2).Says("is not a backup")
	s.Tutti("backup", "backup").Exits(0)
	s.Tutti("backup", "backup").Exits(0).Says(key)
	info, err := os.Stat(filepath.Join(s.Dir, "backup"))
	if harness.Check(t, err); info.Mode() != 0o600 {
		t.Errorf("the backup's mode is %v", info.Mode())
	}
	s.Tutti("restore", "backup", "--key-file", key).Exits(1).Says("there is a store here already")

	home := filepath.Join(s.Dir, "new home")
	s.Setenv("TUTTI_HOME", home)
	whole := harness.Read(t, filepath.Join(s.Dir, "backup"))
	s.Tutti("restore", s.Write("half", []byte(whole[:len(whole)/2])), "--key-file", key).Exits(1).Says("cut short")
	s.Tutti("restore", "backup", "--key-file", s.Write("other.key", make([]byte, 32))).Exits(1).Says("not made with this key")
	if _, err := os.Stat(home); err == nil {
		t.Error("a refused restore made a home")
	}
	s.Tutti("restore", "backup", "--key-file", key).Exits(0)
	s.Tutti("undeploy", "shop").Exits(0)
	r.Ran(slices.Concat(up, down)...)
}

func TestBackupNeedsAnAdminOfEveryProject(t *testing.T) {
	s := harness.New(t)
	server := s.Serve()
	token := server.Tutti("token", "create", "one", "--role", "admin").Exits(0).Stdout
	server.StartAs(token, "backup", "backup").Wait().Exits(1).Says("every project")
	if left, _ := filepath.Glob(filepath.Join(s.Dir, "backup*")); len(left) > 0 {
		t.Errorf("a refused backup left %q", left)
	}
}

func TestRestoreOnSeparateNATS(t *testing.T) {
	s := harness.New(t)
	r, c := chain(s, "shop"), s.InitCluster()
	c.StartNATS("-1")
	server := c.StartReplica("tutti", "serve").Use()
	server.Agent("--pool", "orchestrator")
	s.Tutti("deploy", "shop", "--name", "shop").Exits(0)
	s.Tutti("backup", "backup").Exits(0)
	restore := func() harness.Result { return s.Tutti(append([]string{"restore", "backup"}, c.ReplicaFlags()...)...) }
	restore().Exits(1).Says("there is a store here already")

	server.Kill()
	c.NATS.Kill()
	harness.Check(t, os.RemoveAll(filepath.Join(c.Dir, "nats-1", "data")))
	c.StartNATS("-1")
	restore().Exits(0)
	c.StartReplica("tutti", "serve", "--listen", server.Address)
	s.Tutti("undeploy", "shop").Exits(0)
	r.Ran(slices.Concat(up, down)...)
}
