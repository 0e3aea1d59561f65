//go:build e2e

package nfv_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// openstack is Debian's own, whose first line names Debian's Python.
const openstack = "/usr/bin/openstack"

// tacker is Tacker's client. It is slow to start and does not wait, so a client of the suite's polls for it.
type tacker struct {
	site   *site
	client *client
	major  int
	// seen holds the ids of the occurrences so far.
	seen []string
}

func (k *tacker) run(arguments ...string) []byte {
	t, server := k.site.t, k.site.servers[0]
	t.Helper()
	command := exec.CommandContext(t.Context(), openstack, arguments...)
	command.Dir = k.site.Dir
	command.Env = []string{
		"HOME=" + k.site.Dir, "OS_AUTH_TYPE=admin_token", "OS_TOKEN=" + server.Token, "OS_ENDPOINT=" + k.client.root,
		"OS_CACERT=" + filepath.Join(server.DataDir, "ca.pem"),
	}
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("openstack %q: %v\n%s%s", arguments, err, out, &stderr)
	}
	return out
}

func (k *tacker) vnflcm(arguments ...string) []byte {
	k.site.t.Helper()
	return k.run(append([]string{"--os-tacker-api-version", fmt.Sprint(k.major), "vnflcm"}, arguments...)...)
}

// printedID reads what a command printed for `-f json`.
func (k *tacker) printedID(out []byte) string {
	k.site.t.Helper()
	var printed struct{ ID string }
	harness.Check(k.site.t, json.Unmarshal(out, &printed))
	return printed.ID
}

// complete runs a command that must start one occurrence, and returns that once it has completed.
func (k *tacker) complete(arguments ...string) object {
	k.site.t.Helper()
	k.vnflcm(arguments...)
	occurrences := k.client.lcm + "/vnf_lcm_op_occs"
	added := slices.DeleteFunc(k.client.do(http.MethodGet, occurrences, nil).is(http.StatusOK).list(), func(occurrence object) bool {
		return slices.Contains(k.seen, text(occurrence, "id"))
	})
	if len(added) != 1 {
		k.site.t.Fatalf("%q started %d occurrences", arguments, len(added))
	}
	k.seen = append(k.seen, text(added[0], "id"))
	return k.client.await(occurrences+"/"+text(added[0], "id"), "COMPLETED")
}

func TestTackersClient(t *testing.T) {
	t.Parallel()
	for _, path := range []string{openstack, "/usr/lib/python3/dist-packages/tackerclient"} {
		if _, err := os.Stat(path); err != nil {
			harness.Missing(t, "Debian's python3-tackerclient and python3-openstackclient")
		}
	}
	for _, major := range []int{1, 2} {
		t.Run(fmt.Sprint("v", major), func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			liveAndDie(t, s, &tacker{site: s, client: s.client(major), major: major})
		})
	}
}

func liveAndDie(t *testing.T, s *site, k *tacker) {
	t.Helper()
	c := k.client
	s.Tutti("package", harness.Path(t, "examples/vnf"), "--profile-path", harness.Shared(t, etsiTypes), "-o", "greeter.csar").Exits(0)
	packageID := k.printedID(k.run("vnf", "package", "create", "-f", "json"))
	k.run("vnf", "package", "upload", "--path", "greeter.csar", packageID)
	c.awaitOnboarding(packageID)

	g := s.watch(k.printedID(k.vnflcm("create", greeterID, "--name", "greeter", "-f", "json")))
	request, err := json.Marshal(s.instantiation())
	harness.Check(t, err)
	affected(t, k.complete("instantiate", g.id, s.Write("request.json", request)), "balancer_0 worker_0", "ADDED ADDED")
	g.serves("worker_0")
	g.isDescribedBy(c)

	before := g.machines()
	affected(t, k.complete("scale", g.id, "--type", "SCALE_OUT", "--aspect-id", "workers"), "worker_1", "ADDED")
	g.serves("worker_0", "worker_1")
	g.kept(before, "balancer_0", "worker_0")

	before = g.machines()
	g.Run("rm", "--force", before["worker_0"])
	k.complete("heal", "--vnfc-instance", "worker_0", "--", g.id)
	g.serves("worker_0", "worker_1")
	g.kept(before, "balancer_0", "worker_1")
	g.isDescribedBy(c)

	affected(t, k.complete("terminate", g.id), "balancer_0 worker_0 worker_1", "REMOVED REMOVED REMOVED")
	g.isGone()
	g.ranHooksOf("instantiate", "scale", "heal", "terminate")

	k.vnflcm("delete", g.id)
	c.do(http.MethodGet, c.instance(g.id), nil).is(http.StatusNotFound)
}
