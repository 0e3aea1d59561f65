//go:build e2e

package nfv_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestSubscriptionsSurviveAKill(t *testing.T) {
	t.Parallel()
	n := newNFVO(t)
	s := newSite(t, n.flags()...)
	archive := s.pack(nil)
	n.archive.Store(&archive)
	c := s.client(2)
	all := c.lcm + "/subscriptions"

	wanted := n.subscription("all", object{"vnfInstanceSubscriptionFilter": object{"vnfdIds": []string{greeterID}}})
	made := c.do(http.MethodPost, all, wanted).is(http.StatusCreated)
	self := made.header.Get("Location")
	holdsNoSecret(t, "the subscription", string(made.body))
	has(t, c.get(self), "_links/self/href", self)
	has(t, c.get(self), "filter/vnfInstanceSubscriptionFilter/vnfdIds", greeterID)
	if again := c.do(http.MethodPost, all, wanted).is(http.StatusSeeOther).header.Get("Location"); again != self {
		t.Errorf("a duplicate leads to %s, want %s", again, self)
	}
	brief := n.subscription("brief", object{"operationStates": []string{"COMPLETED"}})
	brief["verbosity"] = "SHORT"
	c.do(http.MethodPost, all, brief).is(http.StatusCreated)
	// The stand-in, by a name that is not listed.
	c.do(http.MethodPost, all, object{"callbackUri": strings.Replace(n.URL, "127.0.0.1", "localhost", 1)}).is(http.StatusUnprocessableEntity)
	c.do(http.MethodPost, all, "{").is(http.StatusBadRequest)
	for query, want := range map[string]int{"": 2, "?filter=(eq,verbosity,SHORT)": 1, "?filter=(eq,filter/operationStates,FAILED)": 0} {
		if listed := c.do(http.MethodGet, all+query, nil).is(http.StatusOK).list(); len(listed) != want {
			t.Errorf("%q lists %v, want %d", query, listed, want)
		}
	}

	n.deaf.Store(true)
	id := c.create()
	c.await(c.do(http.MethodPatch, c.instance(id), object{"vnfInstanceName": "renamed"}).is(http.StatusAccepted).header.Get("Location"), "COMPLETED")
	c.do(http.MethodDelete, c.instance(id), nil).is(http.StatusNoContent)
	s.servers[0].Kill()
	n.deaf.Store(false)
	s.servers[0].Restart()
	const modified = "RESULT MODIFY_INFO COMPLETED"
	has(t, n.hears("all", "vnflcm/v2", createdNotice, "START MODIFY_INFO PROCESSING", modified, deletedNotice)[2], "changedInfo/vnfInstanceName", "renamed")
	has(t, n.hears("brief", "vnflcm/v2", createdNotice, modified, deletedNotice)[1], "changedInfo/vnfInstanceName", "")

	c.do(http.MethodDelete, self, nil).is(http.StatusNoContent)
	c.do(http.MethodGet, self, nil).is(http.StatusNotFound)
	c.do(http.MethodDelete, self, nil).is(http.StatusNotFound)
}
