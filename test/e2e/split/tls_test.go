//go:build e2e

package split_test

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/test/harness"
)

// everyone starts with a client that has no certificate.
var everyone = []pki.Role{"", pki.Agent, pki.Parser, pki.Resolver, pki.Processor, pki.NATS, pki.Orchestrator}

func checkHealth(t *testing.T, address string, options ...grpc.DialOption) error {
	t.Helper()
	conn, err := rpc.Dial(address, options...)
	harness.Check(t, err)
	defer conn.Close()
	_, err = grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	return err
}

func connectNATS(address string, options ...nats.Option) error {
	conn, err := nats.Connect(address, options...)
	conn.Close()
	return err
}

func TestEachPortAdmitsOnlyItsCallers(t *testing.T) {
	t.Parallel()
	c := harness.New(t).Split()
	ours, theirs := authorityOf(t, c.Dir), authorityOf(t, harness.New(t).InitCluster().Dir)
	for _, port := range []struct {
		role, caller pki.Role
		address      string
	}{
		{pki.Parser, pki.Processor, c.Parser.Address},
		{pki.Resolver, pki.Processor, c.Resolver.Address},
		{pki.Processor, pki.Orchestrator, c.Processor.Address},
		{pki.NATS, pki.Orchestrator, c.NATS.Address},
	} {
		try := func(config *tls.Config) error {
			if port.role == pki.NATS {
				return connectNATS(port.address, nats.Secure(config), nats.TLSHandshakeFirst(), nats.Timeout(time.Minute))
			}
			return checkHealth(t, port.address, rpc.WithTLS(config))
		}
		for _, client := range everyone {
			if err := try(as(ours, client, port.role)); (err == nil) != (client == port.caller) {
				t.Errorf("%s answered %q with %v", port.role, client, err)
			}
		}
		if try(pki.ClientTLS(ours.Pin(), port.role, theirs.Renewing(pki.Identity{Role: port.caller}, time.Hour))) == nil {
			t.Errorf("%s admitted another installation's %s", port.role, port.caller)
		}
	}

	for _, address := range []string{c.Parser.Address, c.Resolver.Address, c.Processor.Address, c.Orchestrator.Address} {
		if checkHealth(t, address) == nil {
			t.Errorf("%s answered plain text", address)
		}
	}
	if connectNATS(c.NATS.Address) == nil {
		t.Error("NATS answered plain text")
	}
	if status := get(t, c.Dir, "http://"+c.Orchestrator.HTTPAddress+"/healthz"); status != http.StatusBadRequest {
		t.Errorf("plain HTTP got the status %d", status)
	}
}

// get trusts the folder's ca.pem, and checks the host's name as a browser does.
func get(t *testing.T, dir, url string) (status int) {
	t.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(harness.Read(t, filepath.Join(dir, "ca.pem"))))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	harness.Check(t, err)
	response, err := client.Do(request)
	harness.Check(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestOnlyNATSServersJoinTheNATSCluster(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	c := s.InitCluster()
	c.Dir = s.Path("pair")
	s.Tutti("cluster", "init", c.Dir, "--nats", "127.0.0.1,localhost").Exits(0)
	// JetStream wants a route, so it gets one to a port that this test holds.
	absent, err := net.Listen("tcp", harness.AnyPort)
	harness.Check(t, err)
	defer absent.Close()
	config := harness.Read(t, filepath.Join(c.Dir, "nats-1/nats.conf"))
	s.Write("pair/nats-1/nats.conf", regexp.MustCompile(`port: 6222\s+routes: .*`).ReplaceAll([]byte(config),
		fmt.Appendf(nil, "listen: \"127.0.0.1:-1\"\nroutes: [\"nats://%s\"]", absent.Addr())))
	c.StartNATS("-1")
	address := c.NATS.Await(`route connections on (\S+)\s`)[1]

	for _, client := range everyone {
		if joined := joins(t, address, as(authorityOf(t, c.Dir), client, pki.NATS)); joined != (client == pki.NATS) {
			t.Errorf("%q joined: %t", client, joined)
		}
	}
	if joins(t, address, nil) {
		t.Error("a peer joined in plain text")
	}
}

// joins opens a route as a NATS server does, and reports whether it is answered.
func joins(t *testing.T, address string, config *tls.Config) bool {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	harness.Check(t, err)
	defer conn.Close()
	if config != nil {
		conn = tls.Client(conn, config)
	}
	if _, err := io.WriteString(conn, `CONNECT {"name":"peer","cluster":"tutti"}`+"\r\nPING\r\n"); err != nil {
		return false
	}
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "PONG") {
			return true
		}
	}
	return false
}

func TestRenewedCertificatesAreTakenUpWithoutARestart(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	c := s.Split()
	shown := func(address string, client, server pki.Role) string {
		conn, err := tls.Dial("tcp", address, as(authorityOf(t, c.Dir), client, server))
		harness.Check(t, err)
		defer conn.Close()
		return conn.ConnectionState().PeerCertificates[0].SerialNumber.String()
	}
	parser, broker := shown(c.Parser.Address, pki.Processor, pki.Parser), shown(c.NATS.Address, pki.Orchestrator, pki.NATS)

	s.Tutti("cluster", "init", c.Dir).Exits(1).Says("holds a key already")
	s.Tutti("cluster", "renew", c.Dir).Exits(0)
	c.NATS.Signal(syscall.SIGHUP)
	if shown(c.Parser.Address, pki.Processor, pki.Parser) == parser {
		t.Error("the parser shows its old certificate")
	}
	harness.Eventually(t, "NATS to show its new certificate", func() bool { return shown(c.NATS.Address, pki.Orchestrator, pki.NATS) != broker })
	c.Orchestrator.Restart()
	s.Tutti("plan", harness.Path(t, "examples/no-host")).Exits(0)
}

func TestAServiceRefusesAnotherRolesCertificate(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	c := s.InitCluster()
	s.Start("tutti-parser", "--listen", harness.AnyPort, "--certificate", filepath.Join(c.Dir, "resolver.pem")).Wait().Exits(1).Says("parser.pem")
	s.Start("tutti-parser", "--listen", harness.AnyPort).Wait().Exits(1).Says("--certificate is required")
}
