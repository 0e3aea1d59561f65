//go:build e2e

package clouds_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack"
	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack/cloudstacktest"
	"github.com/tutti-tosca/tutti/pkg/provider/providertest"
	"github.com/tutti-tosca/tutti/test/harness"
)

// debianPython is the one that sees Debian's modules.
const debianPython = "/usr/bin/python3"

// csScript makes one call with the cs client, and prints its result or its error.
const csScript = `
import cs, json, sys, time
job = json.load(sys.stdin)
s = job["settings"]
client = cs.CloudStack(s["endpoint"], s["api_key"], s["secret_key"], method=job["method"], poll_interval=0.01, timeout=120)
while True:
    try:
        result = getattr(client, job["command"])(**job["parameters"])
    except cs.CloudStackException as e:
        if e.response.status_code == 429:
            continue
        result = {"status": e.response.status_code}
    break
json.dump(result, sys.stdout)
`

type csParameters = map[string]any

func callWithCS[T any](t *testing.T, settings provider.Settings, method, command string, parameters csParameters) (result T) {
	t.Helper()
	job, err := json.Marshal(map[string]any{"settings": settings, "method": method, "command": command, "parameters": parameters})
	if err != nil {
		t.Fatal(err)
	}
	var problems strings.Builder
	python := exec.CommandContext(t.Context(), debianPython, "-c", csScript)
	python.Stdin, python.Stderr, python.Env = strings.NewReader(string(job)), &problems, []string{"LC_ALL=C.UTF-8"}
	printed, err := python.Output()
	if err == nil {
		err = json.Unmarshal(printed, &result)
	}
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, printed, &problems)
	}
	return result
}

// Tutti's client and the stand-in could agree on a wrong signature. An independent client cannot.
func TestCloudStackStandInAcceptsDebiansClient(t *testing.T) {
	t.Parallel()
	if exec.CommandContext(t.Context(), debianPython, "-c", "import cs").Run() != nil {
		harness.Missing(t, "python3-cs")
	}
	// The cs client leaves "~" as it is, where CloudStack encodes it, so only Tutti sends one.
	const awkward = `A b+c*d/e&f=g%20h?i#j,k;l:'m'"n"(o)[p]!$@\ Ünï 雲`
	standIn := cloudstacktest.Start(t, providertest.Options{})
	settings := standIn.Settings()
	tutti, err := cloudstack.Kind().Open(settings)
	if err != nil {
		t.Fatal(err)
	}
	made, err := tutti.EnsureNetwork(t.Context(), provider.Owner{UID: "uid", Node: awkward}, provider.NetworkSpec{Name: awkward + "~"})
	if err != nil {
		t.Fatal(err)
	}

	type network struct{ ID, DisplayText string }
	type outcome struct {
		Success bool
		Status  int
	}
	for _, method := range []string{"get", "post"} {
		// It finds what Tutti has written, by an awkward tag.
		found := callWithCS[[]network](t, settings, method, "listNetworks",
			csParameters{"fetch_list": true, "pagesize": 2, "tags": csParameters{"key": "tutti-node", "value": awkward}})
		if len(found) != 1 || found[0] != (network{made.ID, awkward + "~"}) {
			t.Errorf("by %s, cs found %+v, want Tutti's network", method, found)
		}
		tag := csParameters{"key": method, "value": awkward}
		if got := callWithCS[outcome](t, settings, method, "createTags",
			csParameters{"fetch_result": true, "resourcetype": "Network", "resourceids": made.ID, "tags": tag}); !got.Success {
			t.Errorf("by %s, the job of cs gave %+v", method, got)
		}
		// The second time, these take two pages.
		tags := callWithCS[[]struct{ Key, Value string }](t, settings, method, "listTags", csParameters{"fetch_list": true, "pagesize": 2, "value": awkward})
		if want := map[string]int{"get": 2, "post": 3}[method]; len(tags) != want {
			t.Errorf("by %s, cs read the tags %+v, want %d", method, tags, want)
		}
		if got := callWithCS[outcome](t, standIn.BadSettings(), method, "listZones", csParameters{}); got.Status != 401 {
			t.Errorf("by %s, a wrong secret gave %+v, want 401", method, got)
		}
	}
	expired := csParameters{"signatureVersion": "3", "expires": "2001-01-01T00:00:00+0000"}
	if got := callWithCS[outcome](t, settings, "post", "listZones", expired); got.Status != 401 {
		t.Errorf("an expired signature gave %+v, want 401", got)
	}
}
