package nfvo

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/outbound"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

const wantGrantRequest = `{
	"vnfInstanceId": "i", "vnfLcmOpOccId": "o", "vnfdId": "d", "operation": "SCALE_TO_LEVEL", "isAutomaticInvocation": false,
	"addResources": [{"id": "web1", "type": "COMPUTE", "vduId": "web", "resourceTemplateId": "web"}],
	"removeResources": [{"id": "cp0", "type": "LINKPORT", "resourceTemplateId": "cp", "resource": {"resourceId": "port"}}],
	"_links": {
		"vnfInstance": {"href": "https://tutti.example/vnflcm/v1/vnf_instances/i"},
		"vnfLcmOpOcc": {"href": "https://tutti.example/vnflcm/v1/vnf_lcm_op_occs/o"}
	}
}`

type grantReply struct {
	status         int
	location, body string
}

// askForGrant asks a stand-in, which gives the replies in turn and repeats the last.
func askForGrant(t *testing.T, replies ...grantReply) (vnfm.Grant, error) {
	t.Helper()
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if call := r.Method + " " + r.URL.Path; call != "GET /grant/v1/grants/g" {
			var got, want any
			err := errors.Join(json.NewDecoder(r.Body).Decode(&got), json.Unmarshal([]byte(wantGrantRequest), &want))
			if err != nil || call != "POST /grant/v1/grants" || !reflect.DeepEqual(got, want) {
				t.Errorf("%s with %v: %v", call, got, err)
			}
		}
		reply := replies[min(int(calls.Add(1)), len(replies))-1]
		w.Header().Set("Location", reply.location)
		w.WriteHeader(reply.status)
		_, _ = io.WriteString(w, reply.body)
	}))
	defer server.Close()
	client, err := outbound.New([]string{server.URL}, "")
	if err != nil {
		t.Fatal(err)
	}
	granter := NewGranter(client, server.URL, "https://tutti.example")
	granter.pause = time.Millisecond
	return granter.Grant(t.Context(),
		&nfvv1.Instance{Id: "i", Product: &nfvv1.Product{VnfdId: "d"}, Resources: []*nfvv1.Resource{{Id: "cp0", ResourceId: "port"}}},
		&nfvv1.Occurrence{Id: "o", Api: 1, Operation: nfvv1.Operation_OPERATION_SCALE_TO_LEVEL}, nil,
		[]*nfvv1.ResourceChange{
			{Effect: nfvv1.Effect_EFFECT_ADDED, Resource: &nfvv1.Resource{Kind: nfvv1.ResourceKind_RESOURCE_KIND_COMPUTE, Id: "web1", Template: "web"}},
			{Effect: nfvv1.Effect_EFFECT_REMOVED, Resource: &nfvv1.Resource{Kind: nfvv1.ResourceKind_RESOURCE_KIND_PORT, Id: "cp0", Template: "cp"}},
		})
}

func TestGrantIsGiven(t *testing.T) {
	const links = `"id": "g", "extVirtualLinks": [{"id": "e"}], "extManagedVirtualLinks": [{"id": "m"}]`
	for name, replies := range map[string][]grantReply{
		"at once": {{201, "", `{"vimConnections": [{"id": "v", "vimId": "east"}], ` + links + `}`}},
		"later": {
			{503, "", ""},
			{202, "/grant/v1/grants/g", ""},
			{202, "", ""},
			{502, "", ""},
			{200, "", `{"vimConnectionInfo": {"v": {"vimId": "east"}}, ` + links + `}`},
		},
	} {
		grant, err := askForGrant(t, replies...)
		if err != nil || grant.ID != "g" || grant.VimConnections["v"].AsMap()["vimId"] != "east" ||
			len(grant.ExternalLinks) != 1 || len(grant.ManagedLinks) != 1 {
			t.Errorf("%s: got %v, %v", name, grant, err)
		}
	}
}

func TestAGrantsConditionsAreNamed(t *testing.T) {
	for members, want := range map[string]string{
		`"addResources": [{"resourceDefinitionId": "web1", "vimConnectionId": "v"}], "vimAssets": {"softwareImages": []}`: "",
		`"zones": [{"id": "z", "zoneId": "east"}], "removeResources": [{"zoneId": "z"}]`:                                  "",
		`"addResources": [{"zoneId": "z"}, {"zoneId": "z", "reservationId": "r"}]`:                                        "zoneId reservationId",
		`"updateResources": [{"resourceGroupId": "g"}], "vimAssets": {"softwareImages": [{}]}`:                            "resourceGroupId vimAssets",
	} {
		grant, err := askForGrant(t, grantReply{201, "", `{"id": "g", ` + members + `}`})
		if got := strings.Join(grant.Unmet, " "); got != want || err != nil {
			t.Errorf("%s: got %q, %v, want %q", members, got, err, want)
		}
	}
}

func TestGrantIsNotGiven(t *testing.T) {
	for text, replies := range map[string][]grantReply{
		"refused the grant: over quota": {{403, "", `{"detail": "over quota"}`}},
		"refused the grant: Forbidden":  {{202, "/grant/v1/grants/g", ""}, {403, "", "<html>"}},
		"gave no grant: Unauthorized":   {{401, "", ""}},
		"cannot ask":                    {{503, "", ""}},
		"no Location":                   {{202, "", ""}},
		"not a Grant":                   {{201, "", "{}"}},
	} {
		_, err := askForGrant(t, replies...)
		if err == nil || !strings.Contains(err.Error(), text) || errors.Is(err, fault.ErrForbidden) != strings.HasPrefix(text, "refused") {
			t.Errorf("got %v, want %q", err, text)
		}
	}
}
