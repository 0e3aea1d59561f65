//go:build e2e

package nfv_test

import (
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

const (
	onapAPI = "vnflcm/v1"
	// The replicas' common name, as a load balancer would give them. Nothing calls it.
	commonRoot = "https://vnfm.example"

	createdNotice = "VnfIdentifierCreationNotification"
	deletedNotice = "VnfIdentifierDeletionNotification"
)

func completion(operation string) []string {
	return []string{"START " + operation + " STARTING", "START " + operation + " PROCESSING", "RESULT " + operation + " COMPLETED"}
}

// onap plays ONAP's SOL003 adapter for one instance.
type onap struct {
	*client
	nfvo *nfvo
	vnf  *greeter
}

// playONAP gets a token, creates an instance by its vnfdId alone, and subscribes to it.
func playONAP(s *site, n *nfvo, archive []byte) *onap {
	s.t.Helper()
	n.archive.Store(&archive)
	o := &onap{client: s.client(1), nfvo: n}
	secret := s.servers[0].Token
	o.header = http.Header{"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(strings.Split(secret, ".")[2]+":"+secret))}}
	issued := o.do(http.MethodPost, "/oauth/token?grant_type=client_credentials", nil).is(http.StatusOK).object()
	o.header.Set("Authorization", "Bearer "+text(issued, "access_token"))
	o.vnf = s.watch(o.create())
	o.do(http.MethodPost, o.lcm+"/subscriptions", n.subscription("onap", object{
		"vnfInstanceSubscriptionFilter": object{"vnfInstanceIds": []string{o.vnf.id}},
		"notificationTypes":             []string{"VnfLcmOperationOccurrenceNotification", deletedNotice},
	})).is(http.StatusCreated)
	return o
}

// remove terminates and deletes the instance, and returns all its notifications.
func (o *onap) remove(earlier ...string) []object {
	o.t.Helper()
	o.complete(o.vnf.id, "terminate", forceful)
	o.vnf.isGone()
	o.do(http.MethodDelete, o.instance(o.vnf.id), nil).is(http.StatusNoContent)
	notifications := o.nfvo.hears("onap", onapAPI, slices.Concat(earlier, completion("TERMINATE"), []string{deletedNotice})...)
	for _, server := range o.vnf.site.servers {
		holdsNoSecret(o.t, "the log", server.Output())
	}
	return notifications
}

func containersOf(g *greeter) string {
	return strings.Join(slices.Sorted(maps.Values(g.machines())), " ")
}

func TestONAPRefusedAndGranted(t *testing.T) {
	t.Parallel()
	n := newNFVO(t)
	s := newSite(t, n.flags()...)
	o := playONAP(s, n, s.pack(nil))
	g := o.vnf

	n.refusing.Store(true)
	if refused := o.await(o.begin(g.id, "instantiate", s.instantiation()), "ROLLED_BACK"); !strings.Contains(text(refused, "error/detail"), "the quota is used up") {
		t.Errorf("the reason is lost: %v", refused)
	}
	g.isGone()
	has(t, o.get(o.instance(g.id)), "instantiationState", "NOT_INSTANTIATED")
	if hooks := g.hooks(); len(hooks) > 0 {
		t.Errorf("%q ran without a grant", hooks)
	}

	n.refusing.Store(false)
	granted := o.complete(g.id, "instantiate", s.instantiation())
	has(t, granted, "grantId", "grant-"+text(granted, "id"))
	g.serves("worker_0")
	containers := containersOf(g)
	instance := o.do(http.MethodGet, o.instance(g.id), nil).is(http.StatusOK)
	has(t, instance.object(), "vimConnectionInfo/vimId", "owner_region")
	has(t, instance.object(), "vimConnectionInfo/accessInfo/projectId", "tenant")
	holdsNoSecret(t, "the instance", string(instance.body))

	notifications := o.remove(append([]string{"START INSTANTIATE STARTING", "RESULT INSTANTIATE ROLLED_BACK"}, completion("INSTANTIATE")...)...)
	has(t, notifications[1], "error/status", "403")
	for i, change := range map[int]string{4: "ADDED ADDED", 7: "REMOVED REMOVED"} {
		has(t, notifications[i], "affectedVnfcs/changeType", change)
		has(t, notifications[i], "affectedVnfcs/computeResource/resourceId", containers)
		// ONAP finds a server's cloud by this.
		has(t, notifications[i], "affectedVnfcs/computeResource/vimConnectionId", "vim vim")
	}

	requests := n.grantRequests()
	if len(requests) != 3 {
		t.Fatalf("the requests for grants are %v, want three", requests)
	}
	has(t, requests[1], "_links/vnfInstance/href", text(instance.object(), "_links/self/href"))
	has(t, requests[1], "addResources/vduId", "balancer worker")
	has(t, requests[2], "operation", "TERMINATE")
	has(t, requests[2], "removeResources/vduId", "balancer worker")
}

func TestONAPWhenTheOwnerIsKilled(t *testing.T) {
	t.Parallel()
	n := newNFVO(t)
	s := newReplicatedSite(t, append(n.flags(), "--nfv-root", commonRoot)...)
	// While it is alone, the first replica comes to own the occurrence and its run.
	owner, heir := s.servers[0], s.servers[1]
	heir.Kill()
	o := playONAP(s, n, s.pack(map[string]string{"Scripts/hook.sh": obedientHook}))
	g := o.vnf
	n.deaf.Store(true)
	start, end := s.tell("hold-instantiate_start"), s.tell("hold-instantiate_end")
	occurrence := o.begin(g.id, "instantiate", s.instantiation())
	harness.Eventually(t, "the run and the notifications to begin", func() bool { return len(g.hooks()) > 0 && n.unheard.Load() > 0 })
	heir.Restart()
	start()
	var before []string
	harness.Eventually(t, "the first container", func() bool {
		before = g.Own("container")
		return len(before) > 0
	})
	owner.Kill()
	end()
	n.deaf.Store(false)

	// The token that the owner gave is good at any replica.
	o.root = "https://" + heir.HTTPAddress
	has(t, o.await(occurrence, "COMPLETED"), "_links/self/href", occurrence)
	g.serves("worker_0")
	if after := g.Own("container"); len(after) != 2 || !slices.Contains(after, before[0]) {
		t.Errorf("the containers were %q and are %q, want two with none replaced", before, after)
	}
	g.ranHooksOf("instantiate")
	containers := containersOf(g)
	notifications := o.remove(completion("INSTANTIATE")...)
	has(t, notifications[2], "affectedVnfcs/computeResource/resourceId", containers)
	has(t, notifications[2], "_links/vnfLcmOpOcc/href", occurrence)
	if requests := n.grantRequests(); len(requests) != 2 {
		t.Errorf("the requests for grants are %v, want one for each operation", requests)
	}
}
