//go:build e2e

// Package follow_test changes what one deployment offers, and watches those that hold it.
package follow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/test/harness"
)

const newPassword = "second-secret"

var deployed = []string{"db/create", "db/configure", "app/create", "app/start", "app/add_target"}

func unpack(s *harness.Sandbox) *harness.Recorder {
	s.Unpack("testdata/shop.txtar", "shop")
	return s.Record("shop")
}

func deploy(s *harness.Sandbox) *harness.Recorder {
	r := unpack(s)
	s.Tutti("deploy", "shop/db.yaml", "--name", "db").Exits(0)
	s.Tutti("deploy", "shop/app.yaml", "--name", "app").Exits(0)
	return r
}

func serve(s *harness.Sandbox) *harness.Server {
	server := s.Serve().Use()
	server.Agent("--pool", "orchestrator")
	return server
}

func wantNewPassword(t *testing.T, r *harness.Recorder) {
	t.Helper()
	r.Ran(slices.Concat(deployed, []string{"db/configure", "app/target_changed"})...)
	if got := r.Environment("app/target_changed")["password"]; got != newPassword {
		t.Errorf("target_changed got the password %q", got)
	}
}

func TestAClientInAnotherDeploymentFollows(t *testing.T) {
	for _, mode := range []string{"embedded", "server"} {
		t.Run(mode, func(t *testing.T) {
			s := harness.New(t)
			if mode == "server" {
				serve(s)
			}
			r := deploy(s)
			result := s.Tutti("update", "db", "-i", "password="+newPassword, "--yes").Exits(0).Says("app has followed the change")
			wantNewPassword(t, r)
			if output := result.Output() + s.Tutti("status", "app").Output() + s.Tutti("history", "app").Says("deployment db").Output(); strings.Contains(output, newPassword) {
				t.Errorf("the password is shown:\n%s", output)
			}
			s.Tutti("update", "db", "--yes").Exits(0)
			s.Tutti("update", "app", "--yes").Exits(0)
			wantNewPassword(t, r)

			s.Tutti("run", "db", "database:Move.move").Exits(0).Says("app has followed the change")
			if got := r.Environment("app/target_changed")["address"]; got != "10.0.0.9" {
				t.Errorf("after an operation, target_changed got the address %q", got)
			}
			s.Tutti("notify", "db", "database", "Move.moved", "-i", "to=10.0.0.7").Exits(0).Says("app has followed the change")
			if got := r.Environment("app/target_changed")["address"]; got != "10.0.0.7" {
				t.Errorf("after a notification, target_changed got the address %q", got)
			}
			if again := s.Tutti("notify", "db", "database", "Move.moved", "-i", "to=10.0.0.7").Exits(0).Output(); strings.Contains(again, "app has") {
				t.Errorf("a notification that changes nothing has followers:\n%s", again)
			}
		})
	}
}

// What add_target did to the old database is gone with it, though no value shows that.
func TestAClientIsConnectedToTheNewLifeOfWhatItHolds(t *testing.T) {
	s := harness.New(t)
	r := deploy(s)
	r.Clear()
	r.Fail("app/remove_target")
	s.Tutti("heal", "db", "database", "--yes").Exits(0).Says("app has followed the change")
	r.Ran("db/create", "db/configure", "app/remove_target", "app/add_target")

	// A heal that fails once the node is back, and that an update finishes.
	mend := r.Fail("db/configure")
	s.Tutti("heal", "db", "database", "--yes").Exits(1)
	mend()
	r.Clear()
	s.Tutti("update", "db", "--yes").Exits(0).Says("app has followed the change")
	r.Ran("db/configure", "app/remove_target", "app/add_target")

	r.Clear()
	s.Tutti("update", "db", "-i", "password="+newPassword, "--yes").Exits(0)
	r.Ran("db/configure", "app/target_changed")
}

func TestRefusals(t *testing.T) {
	s := harness.New(t)
	r := deploy(s)
	before := s.Tutti("inventory", "list").Stdout
	s.Tutti("plan", "--name", "db", "-i", "count=0").Exits(1).Says(`in use by the deployment "app"`)
	s.Tutti("update", "db", "-i", "count=0", "--allow-replace", "--yes").Exits(1).Says(`in use by the deployment "app"`)
	if after := s.Tutti("inventory", "list").Stdout; after != before {
		t.Errorf("a refused change turned the inventory\n%s\ninto\n%s", before, after)
	}
	// A second instance gives the first another name, but its holder nothing to do.
	s.Tutti("scale", "db", "database=2", "--yes").Exits(0)
	s.Tutti("scale", "db", "database=1", "--yes").Exits(0)

	// Only its create reads the zone, so the app would have to be replaced.
	s.Tutti("update", "db", "-i", "zone=west", "--yes").Exits(1).Says("app has not followed the change", "app_0")
	s.Tutti("status", "app").Says("refused", "--allow-replace")
	r.Ran(slices.Concat(deployed, []string{"db/create", "db/configure"})...)
	s.Tutti("update", "app", "--allow-replace", "--yes").Exits(0)
	if got := r.Environment("app/create")["zone"]; got != "west" {
		t.Errorf("the app was made in the zone %q", got)
	}
}

func TestAServerThatIsKilledBetweenTheTwoLosesNothing(t *testing.T) {
	s := harness.New(t)
	server, r := serve(s), unpack(s)
	s.Tutti("deploy", "shop/db.yaml", "--name", "db").Exits(0)
	// The app's errand must wait for its deploy.
	release := r.Hold("app/add_target")
	s.Tutti("deploy", "shop/app.yaml", "--name", "app", "--detach").Exits(0)
	r.Await("begin app/add_target")
	s.Tutti("update", "db", "-i", "password="+newPassword, "--yes", "--detach").Exits(0)
	s.AwaitState("db", "succeeded")
	server.Restart()
	release()
	r.Await("end app/target_changed")
	s.AwaitState("app", "succeeded")
	wantNewPassword(t, r)
}

// The kills fall before the provider's end is stored, while the news is passed on, and in the client's run.
func TestKillsAtManyMomentsLoseNothing(t *testing.T) {
	for _, delay := range []time.Duration{0, 4, 8, 12, 18, 26, 40} {
		t.Run(fmt.Sprint(delay*time.Millisecond), func(t *testing.T) {
			s := harness.New(t)
			r := deploy(s)
			seen := len(r.Journal())
			command := s.Start("tutti", "update", "db", "-i", "password="+newPassword, "--yes")
			for deadline := time.Now().Add(time.Minute); len(r.Journal()) < seen+2; time.Sleep(time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("the update is stuck: %s", command.Output())
				}
			}
			time.Sleep(delay * time.Millisecond)
			command.Kill()
			s.Tutti("resume", "db")
			s.Tutti("resume", "app").Exits(0)
			wantNewPassword(t, r)
		})
	}
}

func TestDeploymentsThatChangeEachOtherStop(t *testing.T) {
	s := harness.New(t)
	unpack(s)
	s.Tutti("deploy", "shop/lone.yaml", "--name", "a").Exits(0)
	s.Tutti("deploy", "shop/peer.yaml", "--name", "b").Exits(0)
	s.Tutti("update", "a", "shop/peer.yaml", "--yes").Exits(1).Says("changing each other without end")
	s.Tutti("update", "a", "shop/lone.yaml", "--yes").Exits(0).Says("b has followed the change")
	s.Tutti("undeploy", "b", "--yes").Exits(0)
	s.Tutti("undeploy", "a", "--yes").Exits(0)
}
