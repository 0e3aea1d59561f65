//go:build e2e

package providers

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestLifeOfAnAccount(t *testing.T) {
	s := newSite(t)
	s.run("plan disk --compute lab").Exits(1).Says(`no provider named "lab"`)
	s.run("provider add lab --type cloudstak").Exits(2).Says(`did you mean "cloudstack"`)
	s.run("provider add local --type cloudstack").Exits(2)
	s.run("provider add lab --type cloudstack --from bad.json").Exits(1).Says("cannot list its networks")
	s.run("provider list").Exits(0).Says("no providers")
	s.quietly("provider add lab --type cloudstack --from bad.json --no-check")
	s.run("provider add lab --type cloudstack --from good.json").Exits(1).Says("--replace")
	s.run("deploy disk --name disk --compute labb").Exits(1).Says(`did you mean "lab"`)
	s.run("deploy disk --name disk --compute lab").Exits(1)

	s.run("provider add lab --replace --set agent_wait=1m").Exits(1).Says("secret_key")
	s.run("provider add lab --replace --from good.json").Exits(0)
	s.run("resume disk").Exits(0)
	s.hasMade(1)
	s.run("provider add lab --replace --from good.json --set zone=elsewhere").Exits(1).Says("cannot change zone")
	s.run("provider remove lab").Exits(1).Says(`"disk" uses`)
	s.run("provider list --project other").Exits(0).Says("no providers")
	s.undeploy("disk")
	s.run("provider remove lab").Exits(0)
	s.run("provider remove lab").Exits(1)
}

func TestServerGuardsAccounts(t *testing.T) {
	s := newSite(t)
	server := s.Serve().Use()
	admin := strings.TrimSpace(s.run("token create own --role admin --project default").Exits(0).Stdout)
	asProjectAdmin := func(command string) harness.Result { return server.StartAs(admin, strings.Fields(command)...).Wait() }
	asProjectAdmin("provider add lab --type cloudstack --from good.json").Exits(1).Says("only an admin of every project may set endpoint")
	asProjectAdmin("provider add engine --type docker --no-check").Exits(1).Says("gives root")
	if s.calls.Load() != 0 {
		t.Error("the server called an endpoint that it refused")
	}
	s.addLab()
	asProjectAdmin("provider add lab --replace --from good.json --set reach=dial").Exits(0)
	s.run("agent token --pool tutti.providers").Says("no agent may serve it")

	var seen strings.Builder
	for _, command := range []string{"deploy door --name door --compute lab", "provider list", "status door", "logs door", "explain door ip", "audit"} {
		seen.WriteString(s.run(command + " --format json").Exits(0).Output())
	}
	seen.WriteString(s.run("provider list").Says("secret_key=(secret)").Output() + server.Output())
	harness.Check(t, filepath.WalkDir(server.DataDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path) // The store's files come and go.
			seen.Write(data)
		}
		return nil
	}))
	for _, name := range []string{"api_key", "secret_key"} {
		if strings.Contains(seen.String(), s.cloud.Settings()[name]) {
			t.Errorf("the %s is in clear", name)
		}
	}
	s.undeploy("door")
}
