//go:build e2e

package bench_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/test/harness"
)

// The work that BenchmarkReplicas divides.
const (
	sharedDeployments = 300
	sharedNodes       = 5
	sharedAgents      = 60
)

// BenchmarkReplicas does the same work on more and more replicas. They share one
// machine, so it is their shares that count, and not the time.
func BenchmarkReplicas(b *testing.B) {
	needDisk(b)
	for replicas := 1; replicas <= 3; replicas++ {
		b.Run(fmt.Sprint(replicas), func(b *testing.B) { divide(b, replicas) })
	}
}

func divide(b *testing.B, replicas int) {
	b.Helper()
	once(b)
	sandbox := harness.New(b)
	dir := filepath.Join(sandbox.Dir, "cluster")
	nats, urls := startNATS(b, sandbox, dir)
	var servers []*harness.Server
	var processes []*harness.Process
	var addresses []string
	for range replicas {
		server := sandbox.StartServer(dir, "tutti", "serve", "--nats", urls, "--key-file", filepath.Join(dir, "store.key"))
		servers, processes, addresses = append(servers, server), append(processes, server.Process), append(addresses, server.Address)
	}
	in, pkg := connect(b, strings.Join(addresses, ","), servers[0].Token), packageOf(b, generate(b, "ops-chain", sharedNodes))
	in.addPool(b, sharedAgents)

	used := meter(b, append(processes, nats...))
	each(b, sharedDeployments, func(i int) error {
		// Each command of a user makes its own connection.
		conn, err := in.dialAsAdmin()
		if err != nil {
			return err
		}
		defer conn.Close()
		return deploy(b.Context(), conn, deploymentName(i), pkg)
	})
	seconds := used()

	const operations = sharedDeployments * sharedNodes * scriptsPerNode
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1e3*sum(seconds[:replicas])/operations, "replicas-cpu-ms/operation")
	b.ReportMetric(1e3*sum(seconds[replicas:])/operations, "nats-cpu-ms/operation")
	for i, server := range servers {
		b.ReportMetric(100*in.runsEnded(b, server)/sharedDeployments, fmt.Sprintf("%%owned-%d", i+1))
		b.ReportMetric(100*seconds[i]/sum(seconds[:replicas]), fmt.Sprintf("%%cpu-%d", i+1))
	}
}

// meter returns a function that gives each process's seconds of CPU time since now.
func meter(b *testing.B, processes []*harness.Process) func() []float64 {
	b.Helper()
	before := make([]time.Duration, len(processes))
	for i, process := range processes {
		before[i] = cpuTime(b, process.PID())
	}
	return func() (seconds []float64) {
		for i, process := range processes {
			seconds = append(seconds, (cpuTime(b, process.PID()) - before[i]).Seconds())
		}
		return seconds
	}
}

func sum(numbers []float64) (total float64) {
	for _, n := range numbers {
		total += n
	}
	return total
}

// startNATS runs the three servers of `tutti cluster init`, moved to free ports.
func startNATS(b *testing.B, sandbox *harness.Sandbox, dir string) (servers []*harness.Process, urls string) {
	b.Helper()
	hosts := []string{"127.0.0.1", "127.0.0.2", "127.0.0.3"}
	sandbox.Tutti("cluster", "init", dir, "--nats", strings.Join(hosts, ",")).Exits(0)
	var routes, moved, clients []string
	for _, host := range hosts {
		listener, err := net.Listen("tcp", host+":0")
		harness.Check(b, err)
		harness.Check(b, listener.Close())
		routes, moved = append(routes, listener.Addr().String()), append(moved, host+":6222", listener.Addr().String())
	}
	for i, host := range hosts {
		home := filepath.Join(dir, fmt.Sprintf("nats-%d", i+1))
		config := strings.NewReplacer(append([]string{
			"port: 4222", fmt.Sprintf("listen: %q", host+":-1"), "port: 6222", fmt.Sprintf("listen: %q", routes[i]),
			`"tls/`, `"` + home + "/tls/", `"data"`, `"` + home + `/data"`,
		}, moved...)...).Replace(harness.Read(b, filepath.Join(home, "nats.conf")))
		server := sandbox.Start("tools/nats-server", "--config", sandbox.Write(host+".conf", []byte(config)))
		servers, clients = append(servers, server), append(clients, "tls://"+server.Await(`client connections on (\S+)\s`)[1])
	}
	return servers, strings.Join(clients, ",")
}

// runsEnded returns how many runs a replica has seen to their end as their owner.
func (in *installation) runsEnded(b *testing.B, server *harness.Server) (runs float64) {
	b.Helper()
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, "https://"+server.HTTPAddress+"/metrics", nil)
	harness.Check(b, err)
	request.Header.Set("Authorization", "Bearer "+in.token.Reveal())
	transport := &http.Transport{TLSClientConfig: pki.ClientTLS(in.token.Pin, pki.Orchestrator, nil), DisableKeepAlives: true}
	response, err := transport.RoundTrip(request)
	harness.Check(b, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	harness.Check(b, err)
	if response.StatusCode != http.StatusOK {
		b.Fatalf("/metrics: %s: %s", response.Status, text)
	}
	for _, match := range regexp.MustCompile(`(?m)^tutti_runs_total\{.*\} (\S+)$`).FindAllStringSubmatch(string(text), -1) {
		runs += number(b, match[1])
	}
	return runs
}
