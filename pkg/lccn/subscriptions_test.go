package lccn

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

func TestRefusedSubscriptions(t *testing.T) {
	h := newHub(t)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	// The same server, by a name that is not listed.
	unlisted := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	with := func(members string) string { return fmt.Sprintf(`{"callbackUri": %q, %s}`, server.URL, members) }
	for _, c := range [][2]string{
		{`{}`, "callbackUri is missing"},
		{`{"callbackUri": "/relative"}`, "no absolute"},
		{`{"callbackUri": "` + unlisted + `"}`, "--callback-host"},
		{with(`"verbosity": "SHORT"`), "cannot be reached"},
		{with(`"verbosity": "LONG"`), "verbosity"},
		{with(`"filter": {"operationStates": ["DONE"]}`), "operationStates"},
		{with(`"filter": {"notificationTypes": "all"}`), "filter.notificationTypes has a JSON string"},
		{with(`"filter": {"vnfInstanceSubscriptionFilter": {"vnfProductsFromProviders": [{}]}}`), "needs vnfProvider"},
		{with(`"authentication": {"authType": ["TLS_CERT"]}`), "needs the authType"},
		{with(`"authentication": {"authType": ["OAUTH2_CLIENT_CREDENTIALS"],
			"paramsOauth2ClientCredentials": {"clientId": "me", "tokenEndpoint": "` + unlisted + `"}}`), "tokenEndpoint"},
		{with(`"padding": "` + strings.Repeat("x", maxRequest) + `"`), "the limit"},
	} {
		if _, err := subscribe(t, h, c[0]); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.200s: %v, want %q", c[0], err, c[1])
		}
	}
	if all, err := h.subscriptions.List(t.Context(), ""); len(all) > 0 || err != nil {
		t.Errorf("the store has %v, %v", all, err)
	}
}

func TestDuplicatesAndTheLimit(t *testing.T) {
	h := newHub(t)
	h.limits.subscriptions = 2
	address := listen(t, h, accept).GetCallback()
	ask := func(states string) (*nfvv1.Subscription, error) {
		return subscribe(t, h, fmt.Sprintf(`{"callbackUri": %q, "filter": {"operationStates": [%s]}}`, address, states))
	}
	first, err := ask(`"FAILED", "COMPLETED"`)
	must(t, err)
	if again, err := ask(`"COMPLETED", "FAILED"`); !errors.Is(err, fault.ErrExists) || again.GetId() != first.GetId() {
		t.Errorf("a duplicate gave %v, %v", again, err)
	}
	if _, err := ask(`"FAILED"`); !errors.Is(err, fault.ErrRefused) {
		t.Errorf("one too many gave %v", err)
	}
	if err := h.unsubscribe(t.Context(), "q", first.GetId()); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("deleting from another project gave %v", err)
	}
}

func TestASubscriptionFollowsItsLastInstance(t *testing.T) {
	h := newHub(t)
	general := listen(t, h, accept)
	s, err := subscribe(t, h, fmt.Sprintf(`{"callbackUri": %q, "filter": {"vnfInstanceSubscriptionFilter": {"vnfInstanceIds": ["a", "b"]}}}`, general.GetCallback()))
	must(t, err)
	afterDeleting := func(id string, age time.Duration, want error) {
		t.Helper()
		h.limits.age = age
		deletion := event(id)
		deletion.Instance.Id, deletion.Deleted = id, true
		must(t, h.Publish(t.Context(), deletion))
		if _, err := h.subscription(t.Context(), "p", s.GetId()); !errors.Is(err, want) {
			t.Fatalf("after deleting %s: got %v, want %v", id, err, want)
		}
	}
	for _, id := range []string{"a", "a", "other", "b"} {
		afterDeleting(id, 0, nil)
	}
	afterDeleting("soon", time.Hour, nil)
	afterDeleting("late", 0, fault.ErrNotFound)
	if boxes, err := h.outboxes.List(t.Context(), "p"); err != nil || len(boxes) != 1 || boxes[0].GetSubscription() != general.GetId() {
		t.Errorf("the outboxes are %v, %v, want that of the general subscription", boxes, err)
	}
}

func TestFilter(t *testing.T) {
	instance := &nfvv1.Instance{Id: "i", Name: "n", Product: &nfvv1.Product{VnfdId: "d", Provider: "p", Name: "x", SoftwareVersion: "1", VnfdVersion: "2"}}
	events := map[rune]*nfvv1.Event{
		'c': {Instance: instance},
		'o': {Instance: instance, Occurrence: &nfvv1.Occurrence{Operation: nfvv1.Operation_OPERATION_HEAL, State: nfvv1.State_STATE_FAILED}},
		'd': {Instance: instance, Deleted: true},
	}
	of := func(members string) string { return `{"vnfInstanceSubscriptionFilter": {` + members + `}}` }
	product := func(provider, name, software, descriptor string) string {
		return of(fmt.Sprintf(`"vnfProductsFromProviders": [{"vnfProvider": %q, "vnfProducts": [{"vnfProductName": %q,
			"versions": [{"vnfSoftwareVersion": %q, "vnfdVersions": [%q]}]}]}]`, provider, name, software, descriptor))
	}
	for _, c := range [][2]string{
		{`{}`, "cod"},
		{`{"notificationTypes": ["VnfIdentifierDeletionNotification", "VnfLcmOperationOccurrenceNotification"]}`, "od"},
		{`{"operationTypes": ["HEAL"], "operationStates": ["FAILED"]}`, "cod"},
		{`{"operationTypes": ["SCALE"]}`, "cd"},
		{`{"operationStates": ["FAILED_TEMP"]}`, "cd"},
		{of(`"vnfdIds": ["d"], "vnfInstanceIds": ["h", "i"], "vnfInstanceNames": ["n"]`), "cod"},
		{of(`"vnfdIds": ["e"]`), ""},
		{of(`"vnfInstanceIds": ["j"]`), ""},
		{of(`"vnfInstanceNames": ["m"]`), ""},
		{product("p", "x", "1", "2"), "cod"},
		{product("?", "x", "1", "2"), ""},
		{product("p", "?", "1", "2"), ""},
		{product("p", "x", "?", "2"), ""},
		{product("p", "x", "1", "?"), ""},
	} {
		wanted, err := readFilter([]byte(c[0]))
		must(t, err)
		for letter, event := range events {
			if got := wanted.matches(event); got != strings.ContainsRune(c[1], letter) {
				t.Errorf("%s matches %c: %v", c[0], letter, got)
			}
		}
	}
}

func TestVerbosityAndVersion(t *testing.T) {
	failed := event("e")
	failed.Occurrence = &nfvv1.Occurrence{
		Id: "o", State: nfvv1.State_STATE_FAILED_TEMP, Error: "no room", ErrorStatus: http.StatusInternalServerError,
		Changes: []*nfvv1.ResourceChange{{
			Effect: nfvv1.Effect_EFFECT_ADDED, Resource: &nfvv1.Resource{Kind: nfvv1.ResourceKind_RESOURCE_KIND_COMPUTE, Id: "a", ResourceId: "r"},
		}},
	}
	for _, to := range []*nfvv1.Subscription{{Api: 1, Verbosity: full}, {Api: 2, Verbosity: full}, {Api: 2, Verbosity: short}} {
		body := notification(to, failed)
		occurrence := body["_links"].(object)["vnfLcmOpOcc"].(object)["href"]
		if (body["affectedVnfcs"] != nil) != (to.GetVerbosity() == full) || (body["verbosity"] != nil) != (to.GetApi() == 2) ||
			body["notificationStatus"] != "RESULT" || body["error"].(object)["detail"] != "no room" ||
			occurrence != fmt.Sprintf("/vnflcm/v%d/vnf_lcm_op_occs/o", to.GetApi()) {
			t.Errorf("%v is sent %v", to, body)
		}
	}
}
