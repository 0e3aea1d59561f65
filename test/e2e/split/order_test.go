//go:build e2e

package split_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// estate has one agent for the host and another for the orchestrator pool.
type estate struct {
	*harness.Sandbox
	*harness.Recorder
	host, pool *harness.Agent
	t          *testing.T
}

// newEstate instruments a copy of a template's folder, as "app".
func newEstate(t *testing.T, folder string) *estate {
	t.Helper()
	s := harness.New(t)
	c := start(s)
	pool := c.Orchestrator.Agent("--pool", "orchestrator")
	harness.Check(t, os.CopyFS(s.Path("app"), os.DirFS(harness.Path(t, folder))))
	return &estate{s, s.Record("app/scripts"), c.agent, pool, t}
}

func (s *estate) deploy(name string, flags ...string) harness.Result {
	return s.Tutti(append([]string{"deploy", "app", "--name", name, "--compute", "local"}, flags...)...)
}

// ranOn checks that exactly these scripts ran, one after another, under one agent.
func (s *estate) ranOn(agent *harness.Agent, scripts ...string) {
	s.t.Helper()
	var want []string
	for _, script := range scripts {
		want = append(want, "begin "+script, "end "+script)
		if dir := s.Environment(script)["PWD"]; !strings.HasPrefix(dir, agent.StateDir+"/") {
			s.t.Errorf("%s ran in %s, not under the agent in %s", script, dir, agent.StateDir)
		}
	}
	if got := s.Journal(); !slices.Equal(got, want) {
		s.t.Errorf("the scripts recorded\n%q, want\n%q", got, want)
	}
}

func TestDatabaseOnDBMSOnCompute(t *testing.T) {
	t.Parallel()
	s := newEstate(t, "examples/database")
	s.deploy("db").Exits(0)
	harness.Read(t, fmt.Sprint(s.Outputs("db")["data"], "/orders.db"))
	s.Tutti("undeploy", "db").Exits(0)
	s.ranOn(s.host, "dbms/create", "dbms/start", "database/create", "database/delete", "dbms/stop", "dbms/delete")
	if host := s.Environment("dbms/create")["HOST"]; host != "server" {
		t.Errorf("the DBMS saw the host %q", host)
	}
}

func TestNodesWithNoHostInAProfileOfTheirOwn(t *testing.T) {
	t.Parallel()
	s := newEstate(t, "examples/no-host")
	s.deploy("dns").Exits(0)
	if zone := harness.Read(t, fmt.Sprint(s.Outputs("dns")["file"])); zone != "www A 192.0.2.1\n" {
		t.Errorf("the zone holds %q", zone)
	}
	s.Tutti("undeploy", "dns").Exits(0)
	s.ranOn(s.pool, "zone/create", "record/create", "record/delete", "zone/delete")
}

func TestWARIsPlacedBeforeItsServerStarts(t *testing.T) {
	t.Parallel()
	s := newEstate(t, "examples/war")
	s.deploy("war").Exits(0)
	if serving := s.Outputs("war")["serving"]; serving != "shop.war" {
		t.Errorf("the server found %q as it started", serving)
	}
	s.Tutti("undeploy", "war").Exits(0)
	s.ranOn(s.host, "tomcat/create", "shop/create", "tomcat/start", "tomcat/stop", "shop/delete", "tomcat/delete")
}

func TestTwoNodesConnectToEachOther(t *testing.T) {
	t.Parallel()
	s := newEstate(t, "examples/peers")
	s.deploy("peers").Exits(0)
	outputs := s.Outputs("peers")
	for node, other := range map[string]string{"east": "west", "west": "east"} {
		if mail := harness.Read(t, fmt.Sprint(outputs[node])); mail != "hello from "+other+"\n" {
			t.Errorf("%s got %q", node, mail)
		}
	}
	s.Tutti("undeploy", "peers").Exits(0)
	// Nothing orders one peer's start and the other's configure.
	begun := s.Begun()
	s.Ran("create", "create", "configure", "configure", "start", "start", "greet", "greet", "delete", "delete")
	s.ranOn(s.host, slices.Concat([]string{"create", "create", "configure"}, begun[3:5], []string{"start", "greet", "greet", "delete", "delete"})...)
}

func TestDeadlockIsRefusedWithItsCycle(t *testing.T) {
	t.Parallel()
	s := newEstate(t, "examples/peers")
	s.Edit("app/service.yaml", "reaches: created, wait_other: created", "reaches: initial, wait_other: started")
	s.deploy("peers").Exits(1).Says("deadlock: east_0 -> west_0 -> east_0 [deadlock]",
		"service.yaml:56:11: east_0 stays initial until west_0 is started",
		"service.yaml:68:11: west_0 stays initial until east_0 is started",
		"service.yaml:14:9: by this state_wait")
	s.Ran()
	if names := s.Deployments(); len(names) > 0 {
		t.Errorf("the refusal left the deployments %q", names)
	}
}

func TestHostRunsOneOperationAtATimeAcrossDeployments(t *testing.T) {
	t.Parallel()
	s := newEstate(t, "examples/database")
	release := s.Hold("dbms/create")
	names := []string{"one", "two", "three"}
	for _, name := range names {
		s.deploy(name, "--detach").Exits(0)
		s.Await("begin dbms/create")
	}
	s.Tutti("status", "three").Exits(0).Says("waits for a free agent")
	release()
	for _, name := range names {
		s.AwaitState(name, "succeeded")
	}
	s.Ran(slices.Repeat([]string{"dbms/create", "dbms/start", "database/create"}, len(names))...)
	s.ranOn(s.host, s.Begun()...)
	for _, name := range names {
		s.Tutti("undeploy", name).Exits(0)
	}
}

func TestForceEndsARunningRun(t *testing.T) {
	t.Parallel()
	s := newEstate(t, "examples/database")
	s.Hold("database/create")
	s.deploy("db", "--detach").Exits(0)
	s.Await("begin database/create")
	s.Tutti("undeploy", "db").Exits(1).Says("still running")
	if said := s.Tutti("undeploy", "db", "--force").Exits(0).Output(); strings.Contains(said, "left behind") {
		t.Errorf("all was removed, but it said:\n%s", said)
	}
	s.InOrder("dbms/start", "database/delete", "dbms/stop", "dbms/delete")
}

func TestForceGoesOnWithoutAnAgentThatIsGone(t *testing.T) {
	t.Parallel()
	s := newEstate(t, "examples/database")
	release := s.Hold("dbms/start")
	s.deploy("db", "--detach").Exits(0)
	s.Await("begin dbms/start")
	data := s.Environment("dbms/start")["data"]
	t.Cleanup(func() { harness.Check(t, os.RemoveAll(data)) })
	s.host.Kill()
	release()

	s.Tutti("undeploy", "db", "--force").Exits(0).Says("may be left behind", "dbms_0:Standard.stop", "dbms_0:Standard.delete", "no agent serves host local")
	s.Ran("dbms/create", "dbms/start")
	if names := s.Deployments(); len(names) > 0 {
		t.Errorf("force left the deployments %q", names)
	}
}
