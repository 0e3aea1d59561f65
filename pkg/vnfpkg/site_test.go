package vnfpkg_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/access"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/sol013"
	"github.com/tutti-tosca/tutti/pkg/source/sourcetest"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/store/storetest"
	"github.com/tutti-tosca/tutti/pkg/vnfpkg"
)

const (
	packages = "/vnfpkgm/v1/vnf_packages"
	// types has one of ETSI's names, and nothing else of theirs.
	types = `tosca_definitions_version: tosca_simple_yaml_1_3
dsl_definitions:
  text: &text { type: string, default: unset }
node_types:
  tosca.nodes.nfv.VNF:
    properties: { descriptor_id: *text, descriptor_version: *text, provider: *text, product_name: *text, software_version: *text, flavour_id: *text }
`
	top = `tosca_definitions_version: tosca_simple_yaml_1_3
imports: ["IMPORT", flavour.yaml]
topology_template:
  node_templates:
    shop: { type: tosca.nodes.nfv.VNF, properties: { descriptor_id: "VNFD", product_name: shop } }
`
	flavour = `tosca_definitions_version: tosca_simple_yaml_1_3
imports: ["IMPORT"]
topology_template:
  substitution_mappings: { node_type: tosca.nodes.nfv.VNF, properties: { flavour_id: only } }
  node_templates:
    host: { type: tosca.nodes.Compute }
`
	meta = "TOSCA-Meta-File-Version: 1.0\nCSAR-Version: 1.1\nCreated-By: test\nEntry-Definitions: main.yaml\n"
)

type files map[string]string

func vnf(vnfdID, imported string) files {
	fill := strings.NewReplacer("VNFD", vnfdID, "IMPORT", imported).Replace
	return files{
		"TOSCA-Metadata/TOSCA.meta": meta, "main.yaml": fill(top), "flavour.yaml": fill(flavour),
		"data/large": strings.Repeat(vnfdID, 1<<18),
	}
}

func (f files) zip(t *testing.T) string {
	t.Helper()
	return sourcetest.Zip(t, f)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is a library on a real store, behind the API.
type site struct {
	*vnfpkg.Library
	t         *testing.T
	store     *store.Store
	api       http.Handler
	instances []*nfvv1.Instance
}

func newSite(t *testing.T, config vnfpkg.Config) *site {
	t.Helper()
	profiles := t.TempDir()
	check(t, os.WriteFile(filepath.Join(profiles, "types.yaml"), []byte(types), 0o600))
	s := &site{t: t}
	s.store, _ = storetest.Open(t)
	config.ProfilePath = []string{profiles}
	log := slog.New(slog.DiscardHandler)
	api := sol013.New(access.NewGate(s.store, true, log), "https://vnfm.example", log)
	// Uploads go to one replica, and Find to another.
	vnfpkg.New(s.store, config).Register(api, func(context.Context, string) ([]*nfvv1.Instance, error) { return s.instances, nil })
	s.Library, s.api = vnfpkg.New(s.store, config), api
	return s
}

func (s *site) send(method, path, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(s.t.Context(), method, packages+path, strings.NewReader(body))
	if request.Header.Set("Content-Type", "application/json"); method == http.MethodPut {
		request.Header.Set("Content-Type", "application/zip")
	}
	reply := httptest.NewRecorder()
	s.api.ServeHTTP(reply, request)
	return reply
}

// expect makes a request, whose reply must have a status and hold some texts.
func (s *site) expect(status int, method, path, body string, texts ...string) string {
	s.t.Helper()
	reply := s.send(method, path, body)
	got := reply.Body.String()
	if reply.Code != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(got, text) }) {
		s.t.Fatalf("%s %s: got %d %.900s, want %d with %q", method, path, reply.Code, got, status, texts)
	}
	return got
}

// create returns the path of a new package.
func (s *site) create() string {
	s.t.Helper()
	var info struct{ ID string }
	check(s.t, json.Unmarshal([]byte(s.expect(http.StatusCreated, "POST", "", `{"userDefinedData": {"a": "1", "b": "2"}}`)), &info))
	return "/" + info.ID
}
