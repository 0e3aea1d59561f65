//go:build e2e

package change_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNoChangeRunsNothing(t *testing.T) {
	s := deployShop(t)
	s.Tutti("update", "shop").Exits(0)
	s.Tutti("update", "shop", "shop").Exits(0)
	edit(t, s.Sandbox, "shop/service.yaml", "topology_template:\n", "# A comment moves every line.\ntopology_template:\n")
	s.Tutti("update", "shop", "shop").Exits(0)
	s.revisions(1)

	// These may matter to a later change, so they are stored.
	s.Tutti("update", "shop", "-i", "limit=1").Exits(0)
	edit(t, s.Sandbox, "shop/service.yaml", "topology_template:\n", "node_types: { Spare: { derived_from: tosca.nodes.Root } }\ntopology_template:\n")
	s.Tutti("update", "shop", "shop").Exits(0).Says(`"service.yaml" differs`)
	s.revisions(3)
	s.did()
}

func TestOnlyANodeThatChangesIsWarnedOfAgain(t *testing.T) {
	s := deployShop(t)
	edit(t, s.Sandbox, "shop/service.yaml", "    server:\n", "    idle: { type: Root }\n    server:\n")
	s.Tutti("update", "shop", "shop").Exits(0).Says("unrealized-node")
	if said := s.Tutti("update", "shop", "-i", "limit=2").Exits(0).Output(); strings.Contains(said, "unrealized-node") {
		t.Errorf("the next update said\n%s", said)
	}
}

func TestAValueRunsWhatReadsIt(t *testing.T) {
	s := deployShop(t)
	s.Tutti("update", "shop", "-i", "limit=2").Exits(0)
	s.did("one db configure 2", "one app configure 2")
	s.Tutti("update", "shop", "-i", "theme=dark").Exits(0)
	s.did("one app stop", "one app start dark")
	s.Tutti("update", "shop", "--unset", "limit").Exits(0)
	s.did("one db configure 1", "one app configure 1")
}

func TestAReplacementMustBeAllowed(t *testing.T) {
	s := deployShop(t)
	s.Tutti("update", "shop", "-i", "engine=large", "-i", "theme=dark", "--yes").Exits(1).Says("db_0", "create", "--allow-replace")
	s.Tutti("update", "shop").Exits(0)
	s.did()
	s.revisions(1)

	s.Tutti("update", "shop", "-i", "engine=large", "--allow-replace").Exits(0)
	s.did("one db delete", "one db create large", "one db configure 1")
}

func TestTeardownUsesTheFilesThatBuiltTheNode(t *testing.T) {
	s := deployShop(t)
	s.Write("shop/edition", []byte("two\n"))
	s.Write("shop/extra/file", []byte("new\n"))
	s.Tutti("update", "shop", "shop", "-i", "theme=dark").Exits(0)
	s.did("one app stop", "two app start dark")
	holds(t, s.WorkFile("extra/file"), "new\n")

	s.Write("shop/edition", []byte("three\n"))
	if err := os.RemoveAll(filepath.Join(s.Dir, "shop/extra")); err != nil {
		t.Fatal(err)
	}
	s.Tutti("update", "shop", "shop", "-i", "limit=3").Exits(0)
	s.did("three db configure 3", "three app configure 3")
	holds(t, s.WorkFile("extra/file"), "")
	holds(t, s.WorkFile("made-by-create"), "rows\n")

	mend := s.Fail("db/delete")
	s.Tutti("undeploy", "shop").Exits(1)
	holds(t, s.WorkFile("edition"), "three\n")
	mend()
	s.Tutti("resume", "shop").Exits(0)
	s.did("two app stop", "one db delete")
}

func TestRollback(t *testing.T) {
	s := deployShop(t)
	edit(t, s.Sandbox, "shop/app/start.sh", "app start", "app start anew")
	s.Write("shop/edition", []byte("two\n"))
	s.Tutti("update", "shop", "shop", "-i", "theme=dark").Exits(0)
	s.did("one app stop", "two app start anew dark")

	s.Tutti("rollback", "shop").Exits(0)
	s.did("two app stop", "one app start light")
	holds(t, s.WorkFile("edition"), "one\n")
	s.Tutti("rollback", "shop", "2").Exits(0)
	s.did("one app stop", "two app start anew dark")
	s.revisions(4)
}

func TestAFailedUpdateIsResumed(t *testing.T) {
	s := deployShop(t)
	mend := s.Fail("app/configure")
	s.Tutti("update", "shop", "-i", "limit=2").Exits(1).Says("exit status 3")
	s.did("one db configure 2")
	mend()
	s.Tutti("resume", "shop").Exits(0)
	s.did("one app configure 2")
	s.revisions(2)
}

func TestAFailedUpdateIsSuperseded(t *testing.T) {
	s := deployShop(t)
	mend := s.Fail("db/create")
	s.Tutti("update", "shop", "-i", "engine=large", "--allow-replace").Exits(1)
	s.did("one db delete")
	mend()
	// The create that failed may have made part of a large one.
	s.Tutti("update", "shop", "-i", "engine=medium", "--allow-replace").Exits(0)
	s.did("one db delete", "one db create medium", "one db configure 1")

	mend = s.Fail("app/configure")
	s.Tutti("update", "shop", "-i", "limit=2").Exits(1)
	s.did("one db configure 2")
	mend()
	s.Tutti("update", "shop", "-i", "limit=1").Exits(0)
	s.did("one db configure 1", "one app configure 1")
	s.Tutti("undeploy", "shop").Exits(0)
	s.did("one app stop", "one db delete")
}

func TestKillDuringAnUpdate(t *testing.T) {
	s := deployShop(t)
	s.Write("shop/edition", []byte("two\n"))
	s.Tutti("update", "shop", "shop", "-i", "limit=2").Exits(0)
	s.did("two db configure 2", "two app configure 2")

	release := s.Hold("db/delete")
	update := s.Start("tutti", "update", "shop", "-i", "engine=large", "--allow-replace")
	s.Await("begin db/delete")
	update.Kill()
	// This command's agent finds the script running, and must leave it its files.
	s.Status("shop")
	holds(t, s.WorkFile("edition"), "one\n")
	release()
	s.Tutti("resume", "shop").Exits(0)
	s.did("one db delete", "two db create large", "two db configure 2")
}

func TestUpdatesTakeTurns(t *testing.T) {
	s := deployShop(t)
	release := s.Hold("db/configure")
	first := s.Start("tutti", "update", "shop", "-i", "limit=2")
	s.Await("begin db/configure")
	second := s.Start("tutti", "update", "shop", "-i", "theme=dark")
	second.Await("(?i)wait")
	release()
	first.Wait().Exits(0)
	second.Wait().Exits(0)
	// Had the second begun from the state that it first saw, it would have put the limit back.
	s.did("one db configure 2", "one app configure 2", "one app stop", "one app start dark")
	s.revisions(3)
}
