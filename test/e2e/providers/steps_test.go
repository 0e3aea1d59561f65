//go:build e2e

package providers

import (
	"syscall"
	"testing"
)

func TestSurvivorRepeatsTheCallOfAKilledOwner(t *testing.T) {
	s := newSite(t)
	cluster := s.InitCluster()
	cluster.StartNATS("-1")
	owner := cluster.StartReplica("tutti", "serve").Use()
	s.addLab()
	await, release := s.holdNextChange()
	s.run("deploy door --name door --compute lab --detach").Exits(0)
	await()
	cluster.StartReplica("tutti", "serve").Use()
	s.run("status door").Exits(0).Says("by the orchestrator")
	owner.Kill()
	release()
	s.AwaitState("door", "succeeded")
	s.hasMade(2)
	s.run("logs door").Exits(0).Says("ip_0")
	s.undeploy("door")
}

func TestStoppedCommandLeavesTheCloudAloneUntilResumed(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "interrupted": syscall.SIGINT} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.addLab()
			await, release := s.holdNextChange()
			deploy := s.Start("tutti", "deploy", "door", "--name", "door", "--compute", "lab")
			await()
			deploy.Signal(signal)
			deploy.Wait()
			release()
			s.quietly("status door", "list", "logs door", "provider list", "explain door ip")
			if state := s.Status("door").Summary.State; state != "interrupted" {
				t.Errorf("the run is %s", state)
			}
			s.run("resume door").Exits(0)
			s.hasMade(2)
			s.undeploy("door")
		})
	}
}

func TestUndeployRemovesWhatACancelledCallMade(t *testing.T) {
	s := newSite(t)
	s.Serve().Use()
	s.addLab()
	await, release := s.holdNextChange()
	s.run("deploy disk --name disk --compute lab --detach").Exits(0)
	await()
	s.run("cancel disk").Exits(0)
	release()
	s.undeploy("disk")
}

func TestForcedTeardownGoesOnWithoutTheCloud(t *testing.T) {
	s := newSite(t)
	s.addLab()
	s.run("deploy disk --name disk --compute lab").Exits(0)
	s.run("provider add lab --replace --from bad.json --no-check").Exits(0)
	s.run("undeploy disk").Exits(1)
	s.run("undeploy disk --force").Exits(0).Says("disk_0")
	s.hasMade(1)
	s.run("provider remove lab").Exits(0)
}
