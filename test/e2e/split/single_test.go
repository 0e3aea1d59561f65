//go:build e2e

package split_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/test/harness"
)

func TestSingleServerKeepsItsSecretsAndItsData(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	server := s.Serve().Use()
	for _, name := range []string{"", "store", "store.key", "admin.token"} {
		info, err := os.Stat(filepath.Join(server.DataDir, name))
		if harness.Check(t, err); info.Mode()&0o077 != 0 {
			t.Errorf("%q has the mode %s", name, info.Mode())
		}
	}
	if said := server.Output(); !strings.Contains(said, "admin.token") || strings.Contains(said, server.Token) {
		t.Errorf("it should name the token's file and not the token:\n%s", said)
	}
	s.Tutti("serve", "--data", server.DataDir, "--listen", harness.AnyPort, "--http-listen", harness.AnyPort).Exits(1).Says("another process is using")

	// The server runs nothing itself: the run waits for an agent.
	r := s.RecordHello()
	s.Tutti("deploy", "hello", "--name", "hello", "--compute", "local", "-i", "directory="+s.Temp, "--detach").Exits(0)
	s.Tutti("status", "hello").Exits(0).Says("waits for a free agent")
	r.Ran()

	token := filepath.Join(server.DataDir, "admin.token")
	harness.Check(t, os.Remove(token))
	server.Restart()
	if _, err := os.Stat(token); err == nil {
		t.Error("a later start made another token")
	}
	server.Agent("--host", "local")
	s.AwaitState("hello", "succeeded")
	finishHello(s, r)
	server.Signal(syscall.SIGTERM)
	server.Wait().Exits(0)
}

func TestServerFetchesNothingThatATemplateNames(t *testing.T) {
	t.Parallel()
	web := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the server fetched %s", r.URL) }))
	defer web.Close()
	s := harness.New(t)
	const version = "tosca_definitions_version: tosca_simple_yaml_1_3\n"
	local := s.Write("types.yaml", []byte(version))
	server := s.Serve()
	conn, err := rpc.Dial(server.Address, rpc.WithTLS(as(authorityOf(t, server.DataDir), "", pki.Orchestrator)))
	harness.Check(t, err)
	defer conn.Close()

	// The command line would gather these itself, so the test calls the API.
	for name, code := range map[string]string{web.URL + "/types.yaml": "fetch-failed", local: "unreadable-file", "file://" + local: "unreadable-file"} {
		template := version + "imports: [\"" + name + "\"]\ntopology_template: { node_templates: { a: { type: Root } } }\n"
		response, err := orchestratorv1.NewOrchestratorServiceClient(conn).Plan(bearing(t, server.Token), &orchestratorv1.PlanRequest{
			Name: &modelv1.DeploymentName{Name: "app"},
			Package: &modelv1.Package{Entry: "service.yaml", Files: []*modelv1.File{
				{Path: "service.yaml", Definition: true, Content: []byte(template), Size: uint64(len(template)), Digest: digest.Of([]byte(template))},
			}},
		})
		harness.Check(t, err)
		if found := response.GetDiagnostics(); len(found) != 1 || found[0].GetCode() != code {
			t.Errorf("importing %s gave %v", name, found)
		}
	}
}

func TestServeRefusesFlagsThatDoNotGoTogether(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Tutti("serve", "--nats", "tls://"+harness.AnyPort).Exits(2).Says("--nats needs --key-file")
	s.Tutti("serve", "--copies", "3").Exits(2).Says("need --nats")
	s.Tutti("serve", "--advertise", "no-port").Exits(2).Says("HOST:PORT")
	s.Tutti("cluster", "init", "cluster", "--nats", `a", "b`).Exits(2)
	s.Tutti("cluster", "init", "cluster", "--nats", "a:4222").Exits(2).Says("no scheme or port")
}

func TestServerOnABusyPortMakesNoKey(t *testing.T) {
	s := harness.New(t)
	s.Tutti("serve", "--data", "second", "--listen", s.Serve().Address).Exits(1).Says("--listen")
	if s.Exists("second/store.key") {
		t.Error("a key was made")
	}
}
