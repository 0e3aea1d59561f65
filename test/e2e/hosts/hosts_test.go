//go:build e2e

// Package hosts_test deploys to enrolled hosts, each served by a real agent.
package hosts_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// guest writes a package whose script notes where it runs, and takes all of a host's CPUs if greedy.
func guest(s *harness.Sandbox, folder, zone, extra string, greedy bool) {
	filter := "properties: [labels.zone: " + zone + "]"
	if greedy {
		filter += fmt.Sprintf(", capabilities: [host: {properties: [num_cpus: {greater_or_equal: %d}]}]", runtime.NumCPU())
	}
	write(s, folder, `app:
      type: SoftwareComponent
      interfaces: { Standard: { create: create.sh } }
      requirements: [host: { `+extra+`node_filter: {`+filter+`} }]`)
}

func write(s *harness.Sandbox, folder, nodes string) {
	s.Write(folder+"/create.sh", fmt.Appendf(nil, "pwd > %q\n", s.Path(folder+".where")))
	s.Write(folder+"/service.yaml", []byte("tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  node_templates:\n    "+nodes+"\n"))
}

func ranOn(t *testing.T, s *harness.Sandbox, folder string, agent *harness.Agent) {
	t.Helper()
	if where := s.Read(folder + ".where"); !strings.HasPrefix(where, agent.StateDir+string(os.PathSeparator)) {
		t.Errorf("%s ran in %s, not under %s", folder, where, agent.StateDir)
	}
}

func TestScriptsRunOnTheHostThatWasChosen(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	server := s.Serve().Use()
	east, west := server.Agent("--host", "alpha", "--label", "zone=east"), server.Agent("--host", "beta", "--label", "zone=west")
	guest(s, "dangling", "west", "", true)
	s.Tutti("deploy", "dangling", "--name", "dangling").Exits(0)
	ranOn(t, s, "dangling", west)
	s.Tutti("plan", "dangling", "--project", "other").Exits(1).Says("enrol a host in this project")

	write(s, "own", "web: { type: Compute, capabilities: { host: { properties: { num_cpus: 1 } } }, interfaces: { Standard: { create: create.sh } } }")
	s.Tutti("deploy", "own", "--name", "fitted", "--compute", "inventory").Exits(0)
	ranOn(t, s, "own", east)
	s.Tutti("explain", "fitted", "web").Exits(0).Says("Not beta: it has no room for 1 of num_cpus")
	s.Tutti("deploy", "own", "--name", "named", "--host", "web=beta").Exits(0)
	ranOn(t, s, "own", west)
	s.Tutti("plan", "own", "--host", "web=betta").Exits(1).Says(`did you mean "beta"?`)
	s.Tutti("plan", "own", "--host", "web=beta", "--project", "other").Exits(1).Says("not enrolled in this project")
	s.Tutti("inventory", "remove", "alpha").Exits(1).Says("is an enrolled host")

	guest(s, "late", "east", "runtime: true, ", false)
	s.Tutti("deploy", "late", "--name", "late").Exits(0)
	ranOn(t, s, "late", east)
	s.Tutti("agent", "drain", "alpha").Exits(0)
	s.Tutti("plan", "own", "--compute", "inventory").Exits(1).Says(`not "alpha": it is drained`)
}

func TestAConnectedHostComesFirst(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	server := s.Serve().Use()
	away, present := server.Agent("--host", "alpha", "--label", "zone=east"), server.Agent("--host", "beta", "--label", "zone=east")
	away.Kill()
	server.AwaitAgent("alpha", "disconnected")
	guest(s, "app", "east", "", false)
	s.Tutti("deploy", "app", "--name", "app").Exits(0)
	ranOn(t, s, "app", present)
	s.Tutti("explain", "app", "app").Exits(0).Says("its agent is disconnected")
}

func TestANamedHostThatDoesNotFitIsUsedWithAWarning(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	agent := s.Serve().Use().Agent("--host", "alpha")
	write(s, "big", "web: { type: Compute, capabilities: { host: { properties: { num_cpus: 9999 } } }, interfaces: { Standard: { create: create.sh } } }")
	s.Tutti("deploy", "big", "--name", "big", "--host", "web=alpha").Exits(0).Says(`num_cpus 9999, but the host "alpha" backs it`)
	ranOn(t, s, "big", agent)
}

func TestOneOfTwoDeploymentsGetsTheLastCapacity(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	server := s.Serve().Use()
	server.Agent("--host", "alpha", "--label", "zone=east")
	guest(s, "app", "east", "", true)
	first, second := s.Start("tutti", "deploy", "app", "--name", "a"), s.Start("tutti", "deploy", "app", "--name", "b")
	results := []harness.Result{first.Wait(), second.Wait()}
	winners := s.Deployments()
	if len(winners) != 1 {
		t.Fatalf("the deployments are %q", winners)
	}
	results[slices.Index([]string{"b", "a"}, winners[0])].Exits(1).Says("it has no room")
	s.Tutti("undeploy", winners[0], "--yes").Exits(0)
	s.Tutti("deploy", "app", "--name", "c").Exits(0)
}

func TestAHostRunsOneOperationAtATimeAcrossDeployments(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Serve().Use().Agent("--host", "alpha", "--label", "zone=east")
	guest(s, "app", "east", "", false)
	// The first script holds the lock until every deployment is ready to run its own.
	s.Write("app/create.sh", fmt.Appendf(nil, "cd %q && mkdir lock || exit 1\nuntil [ -e go ]; do sleep 0.05; done\nrmdir lock\n", s.Dir))
	names := []string{"a", "b", "c"}
	for _, name := range names {
		s.Tutti("deploy", "app", "--name", name, "--detach").Exits(0)
	}
	s.Write("go", nil)
	for _, name := range names {
		s.AwaitState(name, "succeeded")
	}
}

func TestANewComputeLastsThroughALateBinding(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	write(s, "app", `db: { type: Root }
    app:
      type: SoftwareComponent
      interfaces: { Standard: { create: create.sh } }
      requirements:
        - host: { node_filter: { capabilities: [host: { properties: [num_cpus: 1] }] } }
        - dependency: { node: db, runtime: true }`)
	s.Tutti("plan", "app").Exits(1).Says("nothing fulfils")
	s.Tutti("deploy", "app", "--name", "app", "--compute", "local").Exits(0).Says("on app_host_0")
	s.Tutti("explain", "app", "app_host").Exits(0).Says("It is a new Compute node")
	s.Tutti("undeploy", "app", "--yes").Exits(0)
}
