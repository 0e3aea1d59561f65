//go:build e2e

package nfv_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// The stand-in's secrets, which no reply and no log may hold.
const (
	nfvoPassword = "password-of-the-nfvo"
	nfvoToken    = "token-of-the-nfvo"
	vimPassword  = "password-of-the-vim"
)

// nfvo stands in for ONAP: it serves one package, decides grants, and takes
// notifications by POST alone, all over TLS and with OAuth2.
type nfvo struct {
	*httptest.Server
	archive atomic.Pointer[[]byte]
	// It refuses grants while refusing, and answers notifications with 503 while deaf.
	refusing, deaf atomic.Bool
	unheard        atomic.Int32

	mu sync.Mutex
	// bodies has what was posted, by path.
	bodies map[string][][]byte

	t *testing.T
}

func newNFVO(t *testing.T) *nfvo {
	t.Helper()
	n := &nfvo{bodies: map[string][][]byte{}, t: t}
	api := http.NewServeMux()
	api.HandleFunc("GET /vnfpkgm/v1/vnf_packages", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, []object{{"id": "other", "vnfdId": "other"}, {"id": "greeter", "vnfdId": greeterID}})
	})
	api.HandleFunc("GET /vnfpkgm/v1/vnf_packages/greeter/package_content", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(*n.archive.Load())
	})
	api.HandleFunc("POST /grant/v1/grants", n.grant)
	api.HandleFunc("POST /lcn/", n.hear)
	n.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, password, _ := r.BasicAuth(); {
		case r.URL.Path == "/oauth/token" && user == "vnfm" && password == nfvoPassword:
			answer(w, http.StatusOK, object{"access_token": nfvoToken, "token_type": "bearer", "expires_in": 3600})
		case r.Header.Get("Authorization") == "Bearer "+nfvoToken:
			api.ServeHTTP(w, r)
		default:
			t.Errorf("%s %s came without credentials", r.Method, r.URL)
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	t.Cleanup(n.Close)
	return n
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// flags lead a server to the stand-in.
func (n *nfvo) flags() []string {
	n.t.Helper()
	dir := n.t.TempDir()
	authority, credentials := filepath.Join(dir, "ca.pem"), filepath.Join(dir, "credentials.json")
	harness.Check(n.t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: n.Certificate().Raw}), 0o600))
	harness.Check(n.t, os.WriteFile(credentials,
		fmt.Appendf(nil, `{"user": "vnfm", "password": %q, "token_url": %q}`, nfvoPassword, n.URL+"/oauth/token"), 0o600))
	return []string{"--nfvo", n.URL, "--nfvo-credentials", credentials, "--nfv-ca", authority, "--callback-host", n.Listener.Addr().String()}
}

// subscription is the body by which ONAP subscribes. It offers every way to authenticate.
func (n *nfvo) subscription(name string, filter object) object {
	return object{"callbackUri": n.URL + "/lcn/" + name, "filter": filter, "authentication": object{
		"authType":                      []string{"OAUTH2_CLIENT_CREDENTIALS", "BASIC", "TLS_CERT"},
		"paramsBasic":                   object{"userName": "vnfm", "password": nfvoPassword},
		"paramsOauth2ClientCredentials": object{"clientId": "vnfm", "clientPassword": nfvoPassword, "tokenEndpoint": n.URL + "/oauth/token"},
	}}
}

func (n *nfvo) keep(r *http.Request) (request object) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil // Its sender has been killed.
	}
	if err := json.Unmarshal(body, &request); err != nil {
		n.t.Errorf("%s was sent %q: %v", r.URL, body, err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.bodies[r.URL.Path] = append(n.bodies[r.URL.Path], body)
	return request
}

func (n *nfvo) grant(w http.ResponseWriter, r *http.Request) {
	request := n.keep(r)
	if n.refusing.Load() {
		answer(w, http.StatusForbidden, object{"status": http.StatusForbidden, "detail": "the quota is used up"})
		return
	}
	answer(w, http.StatusCreated, object{
		"id": "grant-" + text(request, "vnfLcmOpOccId"), "vnfInstanceId": request["vnfInstanceId"], "vnfLcmOpOccId": request["vnfLcmOpOccId"],
		"vimConnections": []object{{"id": "vim", "vimId": "owner_region", "vimType": "OPENSTACK", "accessInfo": object{"projectId": "tenant", "password": vimPassword}}},
	})
}

func (n *nfvo) hear(w http.ResponseWriter, r *http.Request) {
	if n.deaf.Load() {
		n.unheard.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	n.keep(r)
	w.WriteHeader(http.StatusNoContent)
}

func (n *nfvo) posted(path string) (documents []object) {
	n.t.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, body := range n.bodies[path] {
		var document object
		harness.Check(n.t, json.Unmarshal(body, &document))
		documents = append(documents, document)
		holdsNoSecret(n.t, "a POST to "+path, string(body))
	}
	return documents
}

func holdsNoSecret(t *testing.T, what, content string) {
	t.Helper()
	for _, secret := range []string{nfvoPassword, nfvoToken, vimPassword} {
		if strings.Contains(content, secret) {
			t.Errorf("%s holds %s", what, secret)
		}
	}
}

func fits(t *testing.T, value any, api string, place ...string) {
	t.Helper()
	body, err := json.Marshal(value)
	harness.Check(t, err)
	conforms(t, body, api, place...)
}

// grantRequests returns those that have come, each of which fits ETSI's schema.
func (n *nfvo) grantRequests() []object {
	n.t.Helper()
	requests := n.posted("/grant/v1/grants")
	for _, request := range requests {
		fits(n.t, request, "grant/v1", "components", "requestBodies", "GrantRequest", "content", "application/json", "schema")
	}
	return requests
}

// hears waits until a subscription has had just these notifications, and returns them.
// Each is "STATUS OPERATION STATE", or else the type of one about an identifier.
func (n *nfvo) hears(name, api string, want ...string) (notifications []object) {
	n.t.Helper()
	harness.Eventually(n.t, fmt.Sprintf("the notifications %q", want), func() bool {
		// One that was under way when its sender was killed comes again, before any other.
		notifications = slices.CompactFunc(n.posted("/lcn/"+name), func(a, b object) bool { return a["id"] == b["id"] })
		return len(notifications) >= len(want)
	})
	var got []string
	for _, notification := range notifications {
		checkNotification(n.t, api, notification)
		summary := slices.Concat(at(notification, "notificationStatus"), at(notification, "operation"), at(notification, "operationState"))
		if summary == nil {
			summary = at(notification, "notificationType")
		}
		got = append(got, strings.Join(summary, " "))
	}
	if !slices.Equal(got, want) {
		n.t.Fatalf("the notifications are %q, want %q", got, want)
	}
	return notifications
}

// checkNotification checks each member by that of a VnfLcmOpOcc which has its type:
// ETSI's file for the lifecycle API has no schema of a whole notification.
func checkNotification(t *testing.T, api string, notification object) {
	t.Helper()
	types := map[string]string{"id": "id", "subscriptionId": "id", "timeStamp": "startTime", "vnfInstanceId": "vnfInstanceId"}
	links := map[string]string{"vnfInstance": "/vnf_instances/" + text(notification, "vnfInstanceId"), "subscription": "/subscriptions/" + text(notification, "subscriptionId")}
	if notification["notificationType"] == "VnfLcmOperationOccurrenceNotification" {
		types["vnfLcmOpOccId"], links["vnfLcmOpOcc"] = "id", "/vnf_lcm_op_occs/"+text(notification, "vnfLcmOpOccId")
		for _, name := range []string{"operation", "operationState", "isAutomaticInvocation"} {
			types[name] = name
		}
	}
	for _, name := range []string{"error", "changedInfo", "changedExtConnectivity"} {
		if notification[name] != nil {
			types[name] = name
		}
	}
	members := []string{"components", "responses", "IndividualVnfLcmOpOcc.Get.200", "content", "application/json", "schema", "properties"}
	for name, like := range types {
		fits(t, notification[name], api, append(members, like)...)
	}
	fits(t, notification, api, append(members, "resourceChanges")...)
	for name, path := range links {
		if href := text(notification, "_links/"+name+"/href"); !strings.HasPrefix(href, "https://") || !strings.HasSuffix(href, "/"+api+path) {
			t.Errorf("the link %s is %q in %v", name, href, notification)
		}
	}
}
