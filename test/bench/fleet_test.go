//go:build e2e

package bench_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/test/harness"
)

var fleetSize = flag.Int("agents", 5000, "the agents in BenchmarkFleet, which stores twice as many deployments")

const (
	// workers is how many simulated agents serve the operations that have no host.
	workers = 8
	// idleTime is how long processes that have nothing to do are watched.
	idleTime = 10 * time.Second
	// statusRuns is how often a quick command is timed.
	statusRuns = 21
)

// BenchmarkFleet fills one server with deployments, and then with the agents of hosts.
func BenchmarkFleet(b *testing.B) {
	once(b)
	needDisk(b)
	server := harness.New(b).Serve()
	b.Setenv("TUTTI_SERVER", server.Address)
	b.Setenv("TUTTI_TOKEN", server.Token)
	in, template := connect(b, server.Address, server.Token), generate(b, "ops-chain", 1)
	agents, deployments, pkg := *fleetSize, 2**fleetSize, packageOf(b, template)
	in.addPool(b, workers)
	harness.Check(b, deploy(b.Context(), in.admin, "first", pkg))
	empty := timeTutti(b, statusRuns, func(int) []string { return []string{"status", "first"} })

	began := time.Now()
	each(b, deployments-1, func(i int) error { return deploy(b.Context(), in.admin, deploymentName(i), pkg) })
	b.ReportMetric(float64(deployments)/time.Since(began).Seconds(), "deploys/s")
	began = time.Now()
	each(b, agents-workers, func(i int) error {
		host := fmt.Sprintf("host-%d", i)
		return in.addAgent(b.Context(), host, &fleetv1.Binding{Host: host})
	})
	b.ReportMetric(float64(agents)/time.Since(began).Seconds(), "enrolments/s")
	in.expect(b, agents, deployments)

	used := cpuTime(b, server.PID())
	time.Sleep(idleTime)
	b.ReportMetric(100*(cpuTime(b, server.PID())-used).Seconds()/idleTime.Seconds(), "idle-%core")
	status := timeTutti(b, statusRuns, func(i int) []string { return []string{"status", deploymentName(i * (deployments - 1) / statusRuns)} })
	list := timeTutti(b, 3, func(int) []string { return []string{"list"} })
	in.expect(b, agents, deployments)
	another := timeTutti(b, 3, func(i int) []string { return []string{"deploy", template, "--name", deploymentName(deployments + i)} })

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(memory(b, server.PID(), "status", "VmHWM"), "server-MB")
	b.ReportMetric(status.median().Seconds()*1e3, "status-ms")
	status.compare(b, "empty", empty)
	b.ReportMetric(list.median().Seconds()*1e3, "list-ms")
	b.ReportMetric(another.median().Seconds()*1e3, "deploy-ms")
}

// once keeps the testing package from calling a benchmark again with a larger b.N.
// It comes first, as it resets the metrics.
func once(b *testing.B) {
	b.Helper()
	for b.Loop() {
		continue
	}
}

func timeTutti(b *testing.B, runs int, arguments func(run int) []string) *series {
	b.Helper()
	times := new(series)
	for i := range runs {
		times.run(b, harness.Binary(b, "tutti"), arguments(i)...)
	}
	return times
}

// expect waits until the server itself says that it holds so much.
func (in *installation) expect(b *testing.B, agents, deployments int) {
	b.Helper()
	harness.Eventually(b, fmt.Sprintf("%d agents to be connected", agents), func() bool {
		list, err := fleetv1.NewFleetServiceClient(in.admin).ListAgents(b.Context(), &fleetv1.ListAgentsRequest{})
		harness.Check(b, err)
		return len(slices.DeleteFunc(list.GetAgents(), func(a *fleetv1.AgentStatus) bool { return !a.GetConnected() })) == agents
	})
	list, err := orchestratorv1.NewOrchestratorServiceClient(in.admin).List(b.Context(), &orchestratorv1.ListRequest{})
	harness.Check(b, err)
	if stored := len(list.GetDeployments()); stored != deployments {
		b.Fatalf("%d deployments are stored, want %d", stored, deployments)
	}
}

// BenchmarkIdleAgent measures a real agent that has done some work, and so has a keeper.
func BenchmarkIdleAgent(b *testing.B) {
	once(b)
	sandbox := harness.New(b)
	server := sandbox.Serve()
	token := server.Tutti("agent", "token", "--pool", "orchestrator").Exits(0).Stdout
	agent := sandbox.Start("tutti-agent", "--server", server.Address, "--state-dir", sandbox.Mkdir("agent"),
		"--join-token-file", sandbox.Write("join.token", []byte(token)))
	server.Tutti("deploy", generate(b, "ops-wide", 100), "--name", "work").Exits(0)
	time.Sleep(idleTime)

	residents := sandbox.Residents()
	keeper := slices.IndexFunc(residents, func(r harness.Resident) bool {
		return r.PID != agent.PID() && strings.HasSuffix(r.Arguments[0], "tutti-agent")
	})
	if keeper < 0 {
		b.Fatalf("there is no keeper among %v", residents)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(memory(b, agent.PID(), "status", "VmRSS"), "agent-MB")
	b.ReportMetric(memory(b, residents[keeper].PID, "status", "VmRSS"), "keeper-MB")
	// The two share their program's pages, which the proportional set size counts once.
	b.ReportMetric(memory(b, agent.PID(), "smaps_rollup", "Pss")+memory(b, residents[keeper].PID, "smaps_rollup", "Pss"), "together-MB")
}
