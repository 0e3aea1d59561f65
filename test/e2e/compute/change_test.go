//go:build e2e

package compute_test

import (
	"regexp"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestMachineIsReplacedUnderItsVolumeAndAddress(t *testing.T) {
	t.Parallel()
	engine, s := harness.Docker(t), harness.New(t)
	s.Unpack("testdata/stored.txtar", "stored")
	s.Tutti("provider", "add", "laptop", "--type", "docker", "--set", "public_ports=free").Exits(0)
	s.Tutti("deploy", "stored", "--name", engine.Name, "--compute", "laptop", "--compute-image", harness.Image(t)).Exits(0)
	address := s.Outputs(engine.Name)["address"]
	expect := func(lives float64) {
		t.Helper()
		has := engine.AddressOf(engine.ContainerOf("server_0"))
		if got := s.Outputs(engine.Name); got["lives"] != lives || got["address"] != address || got["nic"] != has || got["told"] != "127.0.0.1" {
			t.Fatalf("the outputs are %v, want %v lives, the address %v and the NIC %s", got, lives, address, has)
		}
	}
	expect(1)

	s.Tutti("update", engine.Name, "-i", "memory=300 MiB", "--allow-replace", "--yes").Exits(0)
	expect(2)

	engine.Run("rm", "--force", engine.ContainerOf("server_0"))
	s.Tutti("heal", engine.Name, "server", "--yes").Exits(0)
	expect(3)

	s.Write("stored/service.yaml", regexp.MustCompile(`(?m)^    http:.*\n`).ReplaceAll([]byte(s.Read("stored/service.yaml")), nil))
	s.Tutti("update", engine.Name, "stored", "--allow-replace", "--yes").Exits(0)
	if got := s.Outputs(engine.Name); got["lives"] != 3.0 || got["told"] != got["nic"] {
		t.Errorf("with no forwarding the outputs are %v, want the same machine, told of its private address", got)
	}
	s.Tutti("undeploy", engine.Name).Exits(0)
}
