//go:build e2e

package providers

import (
	"fmt"
	"testing"
)

func TestExistingNetworkIsSelectedAndKept(t *testing.T) {
	s := newSite(t)
	s.addLab()
	s.quietly("plan disk --compute lab")
	s.run("deploy door --name door --compute lab").Exits(0)
	s.hasMade(2)
	s.run("explain door existing").Exits(0).Says("a network that the provider lab has")
	network := s.Outputs("door")
	s.quietly("update door", "plan --name door -i port=443")
	s.run("update door -i port=443 --allow-replace").Exits(0)
	s.hasMade(2)

	filter := []string{"-i", fmt.Sprint("name=", network["name"]), "-i", fmt.Sprint("id=", network["id"]), "-i", fmt.Sprint("cidr=", network["cidr"])}
	s.Tutti(append([]string{"deploy", "filtered", "--name", "filtered", "--compute", "lab"}, filter...)...).Exits(0)
	s.quietly("update filtered -i note=second")
	s.run("update filtered -i cidr=198.51.100.0/24").Exits(1).Says("cidr")
	s.quietly("undeploy filtered")
	s.undeploy("door")
}

func TestDanglingRequirementNamesItsProvider(t *testing.T) {
	s := newSite(t)
	s.addLab()
	s.run("deploy dangling --name ip").Exits(0)
	s.hasMade(1)
	s.quietly("update ip")
	s.run("provider remove lab").Exits(1).Says(`"ip" uses`)
	s.undeploy("ip")
}
