//go:build e2e

package nfv_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

type object = map[string]any

// client calls one server, and checks every reply against ETSI's schemas.
type client struct {
	// header goes with every request. At first it holds the admin's token.
	header http.Header
	// root is the server's URL, and lcm the path of one version of the lifecycle API.
	root, lcm string
	http      *http.Client

	t *testing.T
}

// client calls the first server, under a major version of the lifecycle API.
func (s *site) client(major int) *client { return s.clientOf(s.servers[0], major) }

func (s *site) clientOf(server *harness.Server, major int) *client {
	s.t.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(harness.Read(s.t, filepath.Join(server.DataDir, "ca.pem"))))
	return &client{
		header: http.Header{"Authorization": {"Bearer " + server.Token}},
		root:   "https://" + server.HTTPAddress, lcm: fmt.Sprint("/vnflcm/v", major),
		http: &http.Client{
			Transport:     &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		t: s.t,
	}
}

// reply is an answer that has passed the schemas.
type reply struct {
	status int
	header http.Header
	body   []byte

	request string
	t       *testing.T
}

// do sends a body as JSON, or as it is if it is a string or, for a zip, bytes.
// Of a target that is a URL, only the path and the query are used.
func (c *client) do(method, target string, body any) reply {
	c.t.Helper()
	var content []byte
	kind := "application/json"
	switch body := body.(type) {
	case nil:
	case string:
		content = []byte(body)
	case []byte:
		content, kind = body, "application/zip"
	default:
		var err error
		content, err = json.Marshal(body)
		harness.Check(c.t, err)
	}
	parsed, err := url.Parse(target)
	harness.Check(c.t, err)
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.root+parsed.RequestURI(), bytes.NewReader(content))
	harness.Check(c.t, err)
	request.Header = c.header.Clone()
	if body != nil && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", kind)
	}
	response, err := c.http.Do(request)
	harness.Check(c.t, err)
	defer response.Body.Close()
	r := reply{status: response.StatusCode, header: response.Header, request: method + " " + parsed.RequestURI(), t: c.t}
	r.body, err = io.ReadAll(response.Body)
	harness.Check(c.t, err)
	checkReply(c.t, method, parsed.Path, r)
	return r
}

// is ends the test unless the reply has this status.
func (r reply) is(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s gave %d, want %d: %s", r.request, r.status, status, r.body)
	}
	return r
}

func (r reply) object() (document object) {
	r.t.Helper()
	harness.Check(r.t, json.Unmarshal(r.body, &document))
	return document
}

func (r reply) list() (documents []object) {
	r.t.Helper()
	harness.Check(r.t, json.Unmarshal(r.body, &documents))
	return documents
}

// at returns the values at a path such as "a/b", going into each item of a list on the way.
func at(document any, path string) (values []string) {
	name, rest, _ := strings.Cut(path, "/")
	switch document := document.(type) {
	case nil:
	case []any:
		for _, item := range document {
			values = append(values, at(item, path)...)
		}
	case object:
		values = at(document[name], rest)
	default:
		values = []string{fmt.Sprint(document)}
	}
	return values
}

// text returns the values at a path, sorted and joined by spaces.
func text(document any, path string) string {
	return strings.Join(slices.Sorted(slices.Values(at(document, path))), " ")
}

func (c *client) get(target string) object {
	c.t.Helper()
	return c.do(http.MethodGet, target, nil).is(http.StatusOK).object()
}

// upload onboards a package.
func (c *client) upload(archive []byte) {
	c.t.Helper()
	id := text(c.do(http.MethodPost, "/vnfpkgm/v1/vnf_packages", object{}).is(http.StatusCreated).object(), "id")
	c.do(http.MethodPut, "/vnfpkgm/v1/vnf_packages/"+id+"/package_content", archive).is(http.StatusAccepted)
	c.awaitOnboarding(id)
}

func (c *client) awaitOnboarding(id string) {
	c.t.Helper()
	harness.Eventually(c.t, "the package to be onboarded", func() bool {
		info := c.get("/vnfpkgm/v1/vnf_packages/" + id)
		if info["onboardingFailureDetails"] != nil {
			c.t.Fatalf("the package is refused: %v", info)
		}
		return info["onboardingState"] == "ONBOARDED"
	})
}

// instance returns the path of an instance.
func (c *client) instance(id string) string { return c.lcm + "/vnf_instances/" + id }

// create makes an instance of examples/vnf, and returns its id.
func (c *client) create() string {
	c.t.Helper()
	return text(c.do(http.MethodPost, c.lcm+"/vnf_instances", object{"vnfdId": greeterID}).is(http.StatusCreated).object(), "id")
}

// begin starts a task such as "scale", and returns the URL of its occurrence.
func (c *client) begin(id, task string, body object) string {
	c.t.Helper()
	return c.do(http.MethodPost, c.instance(id)+"/"+task, body).is(http.StatusAccepted).header.Get("Location")
}

// complete carries out a task, and returns its occurrence.
func (c *client) complete(id, task string, body object) object {
	c.t.Helper()
	return c.await(c.begin(id, task, body), "COMPLETED")
}

// await waits until an occurrence comes to rest, which must be in this state.
func (c *client) await(target, state string) (occurrence object) {
	c.t.Helper()
	harness.Eventually(c.t, target+" to be "+state, func() bool {
		occurrence = c.get(target)
		return !slices.Contains([]any{"STARTING", "PROCESSING", "ROLLING_BACK"}, occurrence["operationState"])
	})
	if occurrence["operationState"] != state {
		c.t.Fatalf("%s is %s, want %s: %v", occurrence["operation"], occurrence["operationState"], state, occurrence["error"])
	}
	return occurrence
}
