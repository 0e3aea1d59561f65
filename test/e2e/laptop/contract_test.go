//go:build e2e

// Package laptop_test tests the Docker provider on a real engine.
package laptop_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/docker"
	"github.com/tutti-tosca/tutti/pkg/provider/providertest"
	"github.com/tutti-tosca/tutti/test/harness"
)

// idleMachine has an agent that waits for a socket which never comes.
func idleMachine(t *testing.T) provider.MachineSpec {
	t.Helper()
	agent := &provider.Agent{Program: harness.Binary(t, "tutti-agent"), Arguments: []string{"--door", "/nowhere", "--door-host", "idle"}}
	return provider.MachineSpec{Image: harness.Image(t), Agent: agent}
}

// absentImage names one in a registry that has none.
func absentImage(t *testing.T) string {
	t.Helper()
	registry := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(registry.Close)
	return registry.Listener.Addr().String() + "/absent"
}

func TestContract(t *testing.T) {
	t.Parallel()
	engine := harness.Docker(t)
	providertest.Run(t, providertest.Subject{
		Kind: docker.Kind(), Settings: provider.Settings{"public_ports": "free"}, Machine: idleMachine(t), AbsentImage: absentImage(t),
		Objects: func(uids ...string) (objects []string) {
			for kind, list := range map[string][]string{
				"container": {"ps", "--all", "--format", `{{.Label "tutti.uid"}} {{.ID}}`},
				"network":   {"network", "ls", "--format", `{{.Label "tutti.uid"}} {{.ID}}`},
				"volume":    {"volume", "ls", "--format", `{{.Label "tutti.uid"}} {{.Name}}`},
			} {
				for line := range strings.SplitSeq(engine.Run(list...), "\n") {
					if uid, id, _ := strings.Cut(line, " "); slices.Contains(uids, uid) {
						objects = append(objects, kind+" "+id)
					}
				}
			}
			slices.Sort(objects)
			return objects
		},
	})
}
