//go:build e2e

package security_test

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/test/harness"
)

const orchestratorPath = "/tutti.orchestrator.v1.OrchestratorService/"

func pathOf(method protoreflect.MethodDescriptor) string {
	return "/" + string(method.Parent().FullName()) + "/" + string(method.Name())
}

func (u user) bearer() http.Header {
	return http.Header{"Authorization": {"Bearer " + u.token.Reveal()}}
}

// request returns the status and the body of an answer from the HTTPS port.
func (s *site) request(verb, path string, header http.Header, body io.Reader) (int, io.Reader) {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), verb, "https://"+s.server.HTTPAddress+path, body)
	harness.Check(s, err)
	maps.Copy(request.Header, header)
	transport := &http.Transport{TLSClientConfig: pki.ClientTLS(s.root.token.Pin, pki.Orchestrator, nil), ForceAttemptHTTP2: true}
	response, err := transport.RoundTrip(request)
	harness.Check(s, err)
	s.Cleanup(func() {
		response.Body.Close()
		transport.CloseIdleConnections()
	})
	return response.StatusCode, response.Body
}

// post fails the test unless a call ends with a status, and its answer has some texts once spaces are taken out.
func (s *site) post(path string, header http.Header, body string, want int, texts ...string) string {
	s.Helper()
	got, reader := s.request(http.MethodPost, path, header, strings.NewReader(body))
	data, err := io.ReadAll(reader)
	harness.Check(s, err)
	answer := strings.ReplaceAll(string(data), " ", "")
	if got != want || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(answer, text) }) {
		s.Fatalf("%s gave %d %s, want %d with %q", path, got, data, want, texts)
	}
	return answer
}

func digestOf(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }

func TestJSONDeploysListsAndWatches(t *testing.T) {
	s := newSite(t)
	s.server.Agent("--pool", "orchestrator", "--project", "shop")
	operator := s.member("operator", "shop").bearer()
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	const name = `"name": {"project": "shop", "name": "web"}`
	const template = `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    web:
      type: tosca.nodes.Root
      interfaces: { Standard: { create: create.sh } }
`
	script := fmt.Sprintf("until [ -e '%s/go' ]; do sleep 0.1; done\n", s.sandbox.Dir)
	deploy := fmt.Sprintf(`{%s, "package": {"entry": "service.yaml", "files": [
		{"path": "create.sh", "digest": %q, "size": %d},
		{"path": "service.yaml", "digest": %q, "size": %d, "definition": true, "content": %q}]}}`,
		name, digestOf(script), len(script), digestOf(template), len(template), encode(template))

	s.post(orchestratorPath+"Deploy", operator, deploy, http.StatusOK, `"missing":["`+digestOf(script))
	s.post(orchestratorPath+"Upload", operator, fmt.Sprintf(`{"project": "shop", "digest": %q, "data": %q}`+"\n"+`{"data": %q}`,
		digestOf(script), encode(script[:9]), encode(script[9:])), http.StatusOK)
	s.post(orchestratorPath+"Deploy", operator, deploy, http.StatusOK, `"summary":{`)
	s.post(orchestratorPath+"List", operator, "\ufeff{\"project\": \"shop\"}\r\n", http.StatusOK, `"name":"web"`, `"workflow_name"`)

	// The script cannot end before the stream has shown it under way.
	_, stream := s.request(http.MethodPost, orchestratorPath+"Watch", operator, strings.NewReader("{"+name+"}"))
	var states []string
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		var line struct {
			Result struct{ Summary struct{ State string } }
		}
		harness.Check(t, json.Unmarshal(lines.Bytes(), &line))
		states = append(states, line.Result.Summary.State)
		s.sandbox.Write("go", nil)
	}
	if diff := cmp.Diff([]string{"RUN_STATE_RUNNING", "RUN_STATE_SUCCEEDED"}, slices.Compact(states)); diff != "" {
		t.Errorf("the states that were watched:\n%s", diff)
	}
	s.post(orchestratorPath+"Watch", operator, `{"name": {"project": "shop", "name": "none"}}`, http.StatusNotFound, `{"error":{"code":5`)

	// The record has the connection's address, whatever the headers say.
	operator.Set("X-Forwarded-For", "192.0.2.1")
	operator.Set("Grpc-Metadata-Tutti-Origin", "192.0.2.1:1")
	s.post(orchestratorPath+"Undeploy", operator, "{"+name+"}", http.StatusOK)
	record := s.post("/tutti.access.v1.AccessService/Audit", s.root.bearer(), `{"only_project": "shop"}`, http.StatusOK,
		`"action":"Deploy"`, `"action":"Upload"`, `"action":"Undeploy"`)
	if strings.Count(record, `"address":"127.0.0.1:`) != strings.Count(record, `"action":`) {
		t.Errorf("a call is recorded without its client's address:\n%s", record)
	}
}

func TestJSONHasEveryPublicMethodBehindTheGuard(t *testing.T) {
	s := newSite(t)
	viewer, neighbour := s.member("viewer", "shop").bearer(), s.member("admin", "other").bearer()
	var paths []string
	for name, method := range s.publicMethods() {
		path, body := pathOf(method), strings.ReplaceAll(methods[name].request, "PROJECT", "shop")
		paths = append(paths, path)
		s.post(path, nil, body, http.StatusUnauthorized, `"code":16`)
		if methods[name].role != "viewer" {
			s.post(path, viewer, body, http.StatusForbidden, `"code":7`)
		}
		if strings.Contains(body, `"project"`) {
			s.post(path, neighbour, body, http.StatusForbidden, `"code":7`)
		}
	}
	var document struct{ Paths map[string]any }
	_, body := s.request(http.MethodGet, "/openapi.json", nil, http.NoBody)
	harness.Check(t, json.NewDecoder(body).Decode(&document))
	if diff := cmp.Diff(slices.Sorted(slices.Values(paths)), slices.Sorted(maps.Keys(document.Paths))); diff != "" {
		t.Errorf("the server and the document have different methods:\n%s", diff)
	}
	for _, path := range []string{"/tutti.agent.v1.AgentService/Enrol", "/tutti.parser.v1.ParserService/Parse", orchestratorPath + "Nothing"} {
		s.post(path, s.root.bearer(), "{}", http.StatusNotFound)
	}
}

func TestJSONRefusesOtherCredentialsAndBadBodies(t *testing.T) {
	s := newSite(t)
	const list = orchestratorPath + "List"
	token := s.root.token.Reveal()
	for name, value := range map[string]string{
		"Cookie": "token=" + token, "X-Auth-Token": token, "Grpc-Metadata-Authorization": "Bearer " + token,
		"Authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte(":"+token)),
	} {
		s.post(list, http.Header{name: {value}}, "{}", http.StatusUnauthorized)
	}
	// This body never comes, so an answer shows that none was waited for.
	never, writer := io.Pipe()
	defer writer.Close()
	if got, _ := s.request(http.MethodPost, list, nil, never); got != http.StatusUnauthorized {
		t.Errorf("a stranger got %d", got)
	}

	root := s.root.bearer()
	s.post(list, root, "", http.StatusOK, `{"deployments":[]}`)
	s.post(list, root, `{"porject": "shop"}`, http.StatusBadRequest, "porject")
	s.post(list, root, `{"project"`, http.StatusBadRequest)
	large := strings.Repeat(" ", 64<<20+1)
	s.post(list, root, large, http.StatusRequestEntityTooLarge, "64MiB")
	// A MultiReader hides the length.
	if got, _ := s.request(http.MethodPost, list, root, io.MultiReader(strings.NewReader(large))); got != http.StatusRequestEntityTooLarge {
		t.Errorf("a large body of unknown length got %d", got)
	}
}
