//go:build e2e

package split_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestSystemdAcceptsTheUnits(t *testing.T) {
	t.Parallel()
	analyze := harness.Need(t, "systemd-analyze")
	s := harness.New(t)
	built := strings.NewReplacer(
		"ExecStart=nats-server", "ExecStart="+harness.Binary(t, "tools/nats-server"), "ExecStart=tutti", "ExecStart="+harness.Binary(t, "tutti"))
	arguments := []string{"verify"}
	for unit, names := range map[string][]string{
		"server": {""}, "replica": {""}, "nats": {""}, "service@": {"parser", "processor", "resolver"},
	} {
		text := built.Replace(harness.Read(t, harness.Path(t, "deploy/systemd/tutti-"+unit+".service")))
		s.Write("tutti-"+unit+".service", []byte(text))
		for _, name := range names {
			arguments = append(arguments, s.Path("tutti-"+unit+name+".service"))
		}
	}
	// A setting that it does not know is only a warning.
	if said, err := exec.Command(analyze, arguments...).CombinedOutput(); err != nil || strings.Contains(string(said), "tutti-") {
		t.Errorf("%v\n%s", err, said)
	}
}
