//go:build e2e

package change_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestChangingAContainer(t *testing.T) {
	t.Parallel()
	image, engine, s := harness.Image(t), harness.Docker(t), harness.New(t)
	s.Unpack("testdata/box.txtar", "box")
	s.Tutti("deploy", "box", "--name", engine.Name, "-i", "image="+image).Exits(0)
	first := engine.Own("container")[0]

	s.Write("box/edition", []byte("two\n"))
	edit(t, s, "box/start.sh", "start ", "restart ")
	harness.Check(t, os.Rename(filepath.Join(s.Dir, "box/old"), filepath.Join(s.Dir, "box/new")))
	s.Tutti("update", engine.Name, "box").Exits(0)

	s.Tutti("update", engine.Name, "-i", "mode=fancy").Exits(1).Says("box_0", "--allow-replace")
	if now := engine.Own("container"); len(now) != 1 || now[0] != first {
		t.Fatalf("the container was %s, and is now %q", first, now)
	}
	s.Tutti("update", engine.Name, "-i", "mode=fancy", "--allow-replace").Exits(0)
	now := engine.Own("container")
	if len(now) != 1 || now[0] == first {
		t.Fatalf("the container was %s, and is now %q", first, now)
	}
	if mode := engine.Run("exec", now[0], "printenv", "MODE"); mode != "fancy" {
		t.Errorf("the new container's MODE is %q", mode)
	}
	want := []string{
		"start one: edition old start.sh stop.sh",
		"stop one: edition made old start.sh stop.sh",
		"restart two: edition made new start.sh stop.sh",
		"stop two: edition made new start.sh stop.sh",
		"restart two: edition new start.sh stop.sh",
	}
	if diff := cmp.Diff(want, strings.Split(engine.Run("exec", now[0], "cat", "/srv/log"), "\n")); diff != "" {
		t.Errorf("the volume's log (-want +got):\n%s", diff)
	}
	s.Tutti("undeploy", engine.Name).Exits(0)
}
