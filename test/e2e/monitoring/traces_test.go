//go:build e2e

package monitoring_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	collectorv1 "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/test/harness"
)

// collector takes spans by OTLP over HTTP.
type collector struct {
	mu    sync.Mutex
	raw   []byte
	spans map[string]span // by id
}

type span struct{ label, parent string }

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := &collectorv1.ExportTraceServiceRequest{}
	body, err := io.ReadAll(r.Body)
	if err != nil || proto.Unmarshal(body, request) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw = append(c.raw, body...)
	for _, process := range request.GetResourceSpans() {
		var service string
		for _, attribute := range process.GetResource().GetAttributes() {
			if attribute.GetKey() == "service.name" {
				service = strings.TrimPrefix(attribute.GetValue().GetStringValue(), "tutti-")
			}
		}
		for _, scope := range process.GetScopeSpans() {
			for _, s := range scope.GetSpans() {
				label := service + " " + s.GetName()[strings.LastIndex(s.GetName(), "/")+1:]
				if message := s.GetStatus().GetMessage(); message != "" {
					label += " (" + message + ")"
				}
				c.spans[string(s.GetSpanId())] = span{label, string(s.GetParentSpanId())}
			}
		}
	}
}

// paths returns each span after its ancestors.
func (c *collector) paths() (paths []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.spans {
		path := s.label
		for s.parent != "" {
			s = c.spans[s.parent]
			path = s.label + " > " + path
		}
		paths = append(paths, path)
	}
	return paths
}

func TestOneTraceCrossesServicesAndOwners(t *testing.T) {
	c := &collector{spans: map[string]span{}}
	endpoint := httptest.NewServer(c)
	t.Cleanup(endpoint.Close)
	s := harness.New(t)
	s.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint.URL)
	s.Setenv("OTEL_BSP_SCHEDULE_DELAY", "20")
	split := s.Split()
	split.Orchestrator.Agent("--host", "local")
	await := func(path string) {
		t.Helper()
		harness.Eventually(t, "the spans "+path, func() bool { return slices.Contains(c.paths(), "orchestrator Deploy > "+path) })
	}
	mend := deployHello(s, "-i", "greeting=Ahoy")
	await("orchestrator Process > processor Process > processor Parse > parser Parse")
	await("orchestrator visitor_0:Standard.start (failed)")

	split.Orchestrator.Restart()
	mend()
	s.Tutti("resume", "hello").Exits(0)
	await("orchestrator visitor_0:Standard.start")
	s.RemoveHello("hello")

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, private := range []string{"Ahoy", split.Orchestrator.Token} {
		if bytes.Contains(c.raw, []byte(private)) {
			t.Errorf("a span holds %q", private)
		}
	}
}
