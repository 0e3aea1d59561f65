package vnfpkg_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/nfvo"
	"github.com/tutti-tosca/tutti/pkg/outbound"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/vnfpkg"
)

func (s *site) expectFind(project, vnfdID string, want error) {
	s.t.Helper()
	if _, err := s.Find(s.t.Context(), project, vnfdID); !errors.Is(err, want) {
		s.t.Fatalf("finding %s in %s: got %v, want %v", vnfdID, project, err, want)
	}
}

// expectWhole parses a stored package with nothing beside it.
func (s *site) expectWhole(vnfdID string) {
	s.t.Helper()
	found, err := s.Find(s.t.Context(), "default", vnfdID)
	check(s.t, err)
	var pkg modelv1.Package
	check(s.t, s.store.GetMessage(s.t.Context(), found.Digest, &pkg))
	if parsed := parser.Parse(source.FS(&pkg), pkg.GetEntry(), parser.Options{}); parsed.Template == nil {
		s.t.Errorf("the stored package does not parse: %v", parsed.Diagnostics)
	}
}

func TestLifeOfAPackage(t *testing.T) {
	s, content := newSite(t, vnfpkg.Config{}), vnf("shop-1", "types.yaml")
	id, second, archive := s.create(), s.create(), content.zip(t)
	s.expect(409, "GET", id+"/vnfd", "")
	s.expect(409, "PATCH", id, `{"operationalState": "ENABLED"}`)
	s.expect(202, "PUT", id+"/package_content", archive)
	s.expect(409, "PUT", id+"/package_content", archive)
	s.expect(409, "PUT", second+"/package_content", archive, id[1:])
	s.expectWhole("shop-1")
	s.expectFind("other", "shop-1", fault.ErrNotFound)
	s.expect(200, "GET", id, "", "ONBOARDED", "ENABLED", "shop-1", "data/large", "NOT_IN_USE")
	if listed := s.expect(200, "GET", "?filter=(eq,vnfdId,shop-1)", "", id); strings.Contains(listed, second) {
		t.Errorf("the filter lets %s through", second)
	}
	s.expect(200, "GET", id+"/package_content", "", archive)
	s.expect(200, "GET", id+"/artifacts/data/large", "", content["data/large"])
	s.expect(200, "GET", id+"/vnfd", "", "PK", "main.yaml", "types.yaml")
	s.expect(404, "GET", id+"/artifacts/none", "")

	s.expect(409, "DELETE", id, "", "enabled")
	s.expect(422, "PATCH", id, `{"operationalState": "OFF", "userDefinedData": {"b": null}}`)
	s.expect(200, "PATCH", id, `{"operationalState": "DISABLED", "userDefinedData": {"a": null, "c": "3"}}`)
	s.expect(200, "GET", id, "", `{"b":"2","c":"3"}`)
	s.expectFind("default", "shop-1", fault.ErrRefused)
	s.instances = []*nfvv1.Instance{{Id: "user", PackageId: id[1:]}}
	s.expect(409, "DELETE", id, "", "in use")
	s.instances = nil
	s.expect(204, "DELETE", id, "")
	s.expect(404, "GET", id, "")
	s.expectFind("default", "shop-1", fault.ErrNotFound)
	s.expect(202, "PUT", second+"/package_content", archive)
}

func TestBadPackagesChangeNothing(t *testing.T) {
	s := newSite(t, vnfpkg.Config{})
	id, sound := s.create(), vnf("shop-1", "types.yaml")
	tampered := vnf("shop-1", "types.yaml")
	tampered["main.mf"] = "Source: main.yaml\nAlgorithm: SHA-256\nHash: 00\n"
	before := s.expect(200, "GET", id, "")
	for archive, reason := range map[string]string{
		"":                                "not a zip",
		sound["main.yaml"]:                "not a zip",
		sound.zip(t)[:200]:                "damaged",
		vnf("shop-1", "none.yaml").zip(t): "main.yaml:2:",
		tampered.zip(t):                   "digest-mismatch",
		files{"a.yaml": "tosca_definitions_version: tosca_simple_yaml_1_3\n"}.zip(t): "VNF",
	} {
		s.expect(422, "PUT", id+"/package_content", archive, reason)
		s.expect(200, "GET", id, "", before)
	}
	s.expect(202, "PUT", id+"/package_content", sound.zip(t))
}

func TestOneOfRacingUploadsGetsTheVNFD(t *testing.T) {
	s, archive := newSite(t, vnfpkg.Config{}), vnf("shop-1", "types.yaml").zip(t)
	statuses := make([]int, 4)
	var uploads sync.WaitGroup
	for i, id := range []string{s.create(), s.create(), s.create(), s.create()} {
		uploads.Go(func() { statuses[i] = s.send("PUT", id+"/package_content", archive).Code })
	}
	uploads.Wait()
	if slices.Sort(statuses); !slices.Equal(statuses, []int{202, 409, 409, 409}) {
		t.Errorf("got %v", statuses)
	}
}

// serve starts a server, and returns a client that may call it alone.
func serve(t *testing.T, handler http.HandlerFunc) (string, *outbound.Client) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := outbound.New([]string{server.URL}, "")
	check(t, err)
	return server.URL, client
}

func TestImportsComeOnlyFromListedHosts(t *testing.T) {
	unlisted, _ := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a host that is not listed was called") })
	listed, client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved.yaml" {
			http.Redirect(w, r, unlisted+"/remote.yaml", http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, types)
	})
	s := newSite(t, vnfpkg.Config{Send: client.Do})
	s.expect(422, "PUT", s.create()+"/package_content", vnf("a", unlisted+"/remote.yaml").zip(t), "fetch-failed")
	s.expect(422, "PUT", s.create()+"/package_content", vnf("a", listed+"/moved.yaml").zip(t), "fetch-failed")
	s.expect(202, "PUT", s.create()+"/package_content", vnf("b", unlisted+"/types.yaml").zip(t))
	s.expect(202, "PUT", s.create()+"/package_content", vnf("c", listed+"/remote.yaml").zip(t))
	s.expectWhole("b")
	s.expectWhole("c")
}

func TestFetching(t *testing.T) {
	const info = `{"id": %q, "vnfdId": %q, "operationalState": %q}`
	answers := map[string]string{
		"/vnfpkgm/v2/onboarded_vnf_packages/new":                 fmt.Sprintf(info, "p2", "new", "ENABLED"),
		"/vnfpkgm/v2/onboarded_vnf_packages/new/package_content": vnf("new", "types.yaml").zip(t),
		"/vnfpkgm/v2/onboarded_vnf_packages/off":                 fmt.Sprintf(info, "p3", "off", "DISABLED"),
		"/vnfpkgm/v2/onboarded_vnf_packages/garbled":             "<html>",

		packages:                         "[" + fmt.Sprintf(info, "p0", "wrong", "ENABLED") + "," + fmt.Sprintf(info, "p1", "old", "ENABLED") + "]",
		packages + "/p1/package_content": vnf("old", "types.yaml").zip(t),
		packages + "/p0/package_content": vnf("another", "types.yaml").zip(t),
	}
	var calls atomic.Int32
	root, client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1); answers[r.URL.Path] == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, answers[r.URL.Path])
	})
	s := newSite(t, vnfpkg.Config{Origin: nfvo.NewPackages(root, client)})
	s.expectFind("default", "none", fault.ErrNotFound)
	s.expectFind("default", "off", fault.ErrRefused)
	s.expectFind("default", "wrong", fault.ErrRefused)
	s.expectFind("default", "garbled", fault.ErrUnavailable)
	s.expectWhole("old")
	s.expectWhole("new")
	before := calls.Load()
	if found, err := s.Find(t.Context(), "default", "old"); err != nil || found.ID != "p1" || calls.Load() != before {
		t.Errorf("got %v and %v after %d more calls, want the copy of p1", found, err, calls.Load()-before)
	}
	s.expect(409, "POST", "", "{}")
}
