//go:build e2e

// Package monitoring_test reads the servers as Prometheus, a trace collector and a
// load balancer would.
package monitoring_test

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// scraper checks servers in the ordinary way, by ca.pem and a host name.
type scraper struct {
	t   *testing.T
	tls *tls.Config
}

func newScraper(t *testing.T, dir, serverName string) scraper {
	t.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(harness.Read(t, filepath.Join(dir, "ca.pem"))))
	return scraper{t, &tls.Config{RootCAs: roots, ServerName: serverName}}
}

func (s scraper) holding(bundle string) scraper {
	certificate, err := tls.LoadX509KeyPair(bundle, bundle)
	harness.Check(s.t, err)
	s.tls = s.tls.Clone()
	s.tls.Certificates = []tls.Certificate{certificate}
	return s
}

// get gives the status 0, and the reason, where there was no answer.
func (s scraper) get(url, token string) (status int, body string) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, "https://"+url, nil)
	harness.Check(s.t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := (&http.Transport{TLSClientConfig: s.tls, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	harness.Check(s.t, err)
	return response.StatusCode, string(content)
}

func (s scraper) expect(url, token string, status int, texts ...string) {
	s.t.Helper()
	got, body := s.get(url, token)
	if got != status {
		s.t.Errorf("%s gave %d, want %d: %s", url, got, status, body)
	}
	for _, text := range texts {
		if !strings.Contains(body, text) {
			s.t.Errorf("%s lacks %q:\n%s", url, text, body)
		}
	}
}

// deployHello has the last of three operations fail once.
func deployHello(s *harness.Sandbox, flags ...string) (mend func()) {
	mend = s.RecordHello().Fail("visitor/start")
	s.Tutti(append([]string{"deploy", "hello", "--name", "hello", "--compute", "local", "-i", "directory=" + s.Temp}, flags...)...).Exits(1)
	return mend
}

func TestServerMetrics(t *testing.T) {
	s := harness.New(t)
	server := s.Serve().Use()
	server.Agent("--host", "local")
	deployHello(s)()
	s.Tutti("resume", "hello").Exits(0)
	s.Tutti("status", "nothing").Exits(1)
	viewer := func(flags ...string) string {
		return strings.TrimSpace(s.Tutti(append([]string{"token", "create", "--role", "viewer"}, flags...)...).Exits(0).Stdout)
	}
	ofAll, ofOne := viewer("all", "--all-projects"), viewer("one")
	s.Write("unknown.token", []byte(server.Token[:len(server.Token)-16]+strings.Repeat("0", 16)))
	s.Tutti("status", "hello", "--token-file", "unknown.token").Exits(1).Says("does not know this token")

	c, at := newScraper(t, server.DataDir, ""), server.HTTPAddress
	c.expect(at+"/metrics", ofAll, http.StatusOK,
		`tutti_runs_total{state="failed",workflow="deploy"} 1`+"\n", `tutti_runs_total{state="succeeded",workflow="deploy"} 1`+"\n",
		`tutti_steps_total{state="failed"} 1`+"\n", `tutti_steps_total{state="succeeded"} 3`+"\n",
		"tutti_step_duration_seconds_count 4\n", "tutti_connected_agents 1\n", "tutti_nats_connected 1\n",
		`grpc_server_handled_total{grpc_code="Unauthenticated",grpc_method="Status"`,
		`grpc_server_handled_total{grpc_code="NotFound",grpc_method="Status"`, "process_resident_memory_bytes ")
	c.expect(at+"/metrics", "", http.StatusUnauthorized)
	c.expect(at+"/metrics", ofOne, http.StatusForbidden)
	c.expect(at+"/debug/pprof/goroutine?debug=1", ofAll, http.StatusForbidden)
	c.expect(at+"/debug/pprof/goroutine?debug=1", server.Token, http.StatusOK, "goroutine profile")
	s.RemoveHello("hello")
}

func TestServiceMetrics(t *testing.T) {
	s := harness.New(t)
	split := s.InitCluster()
	parser := split.StartService("parser", "--http-listen", harness.AnyPort)
	at := parser.Await(`msg="serving HTTPS" address=(\S+)\s`)[1]

	c := newScraper(t, split.Dir, "parser")
	monitor := c.holding(filepath.Join(split.Dir, "monitor.pem"))
	monitor.expect(at+"/metrics", "", http.StatusOK, "go_goroutines ")
	monitor.expect(at+"/debug/pprof/goroutine?debug=1", "", http.StatusOK, "goroutine profile")
	c.expect(at+"/metrics", "", 0)
	c.holding(filepath.Join(split.Dir, "resolver.pem")).expect(at+"/metrics", "", 0)
}

func TestReadinessFollowsNATS(t *testing.T) {
	s := harness.New(t)
	split := s.InitCluster()
	split.StartNATS("-1")
	at := split.StartReplica("tutti", "serve").HTTPAddress
	c := newScraper(t, split.Dir, "")
	readiness := func(want int) {
		harness.Eventually(t, "/readyz to say "+http.StatusText(want), func() bool {
			status, _ := c.get(at+"/readyz", "")
			return status == want
		})
		c.expect(at+"/healthz", "", http.StatusOK)
	}
	readiness(http.StatusOK)
	split.NATS.Kill()
	readiness(http.StatusServiceUnavailable)
	_, port, _ := strings.Cut(split.NATS.Address, ":")
	split.StartNATS(port)
	readiness(http.StatusOK)
}
