//go:build e2e

package clouds_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// killAt runs a command, and kills it when a call that chosen picks has taken effect and
// is not yet answered. It reports whether it did. Otherwise the command must succeed.
func (c *cloud) killAt(chosen func(call string, changes bool) bool, arguments ...string) (killed bool) {
	c.t.Helper()
	var (
		mutex   sync.Mutex
		process *harness.Process
	)
	c.called.Store(new(func(call string, changes bool) {
		mutex.Lock()
		defer mutex.Unlock()
		if process.Running() && chosen(call, changes) {
			process.Kill()
		}
	}))
	defer c.called.Store(nil)
	func() {
		mutex.Lock()
		defer mutex.Unlock()
		process = c.Start("tutti", arguments...)
	}()
	result := process.Wait()
	if result.Status != -1 {
		result.Exits(0)
	}
	return result.Status == -1
}

// killAfterEachCall takes one run to its end, killing and resuming it after each call in turn.
// A resumed step starts over, so a call is let pass if the run has already been killed at the
// same call with the cloud in the same state.
func (c *cloud) killAfterEachCall(arguments ...string) {
	c.t.Helper()
	type moment struct {
		state, call string
		repeat      int
	}
	seen := map[moment]bool{}
	for {
		state, repeats := fmt.Sprint(c.Objects(), c.Open()), map[string]int{}
		if !c.killAt(func(call string, _ bool) bool {
			repeats[call]++
			now := moment{state, call, repeats[call]}
			defer func() { seen[now] = true }()
			return !seen[now]
		}, arguments...) {
			break
		}
		// Networks are selected before a deployment is recorded, and till then there is nothing to resume.
		if arguments[0] != "deploy" || len(c.Deployments()) > 0 {
			arguments = []string{"resume", c.engine.Name}
		}
	}
	c.t.Logf("killed %d times", len(seen))
	if len(seen) == 0 {
		c.t.Error("the run was never killed")
	}
}

func TestKillsAfterEachCall(t *testing.T) {
	onEachCloud(t, func(c *cloud) {
		c.addAccount(c.Settings()).Exits(0)
		c.Tutti(c.deployment()...).Exits(0)
		want := c.kinds()
		c.undeploy()

		c.killAfterEachCall(c.deployment()...)
		c.expectDeployed()
		if boots := len(c.userData()) - 1; boots != 1 || !slices.Equal(c.kinds(), want) {
			c.t.Errorf("%d machines booted, and the cloud holds %q, want one and the kinds %q", boots, c.Objects(), want)
		}
		c.killAfterEachCall("undeploy", c.engine.Name)
		c.expectNothingLeft()
		if left := c.Deployments(); len(left) > 0 {
			c.t.Errorf("the deployments are %q", left)
		}
	})
}

// change picks the nth call that changes something.
func change(n int) func(string, bool) bool {
	return func(_ string, changes bool) bool {
		if changes {
			n--
		}
		return n == 0
	}
}

// The object that the last call made is in no record, and nothing resumes the step that would find it.
func TestUndeployAfterAKill(t *testing.T) {
	onEachCloud(t, func(c *cloud) {
		c.addAccount(c.Settings()).Exits(0)
		random := rand.New(rand.NewPCG(8, 8))
		for n, killed := 1, true; killed; n += 1 + random.IntN(6) {
			killed = c.killAt(change(n), c.deployment()...)
			c.t.Logf("killed after change %d: %t", n, killed)
			c.undeploy()
		}
	})
}

// Half-way, a machine is on its networks though its ports are gone, or yet to come.
func TestKillWhileReplacingAMachine(t *testing.T) {
	onEachCloud(t, func(c *cloud) {
		c.addAccount(c.Settings()).Exits(0)
		update := []string{"update", c.engine.Name, "-i", "cpus=2", "--allow-replace"}
		var boots int
		asItBoots := func(string, bool) bool { return len(c.userData()) > boots }
		for _, moment := range []func(string, bool) bool{change(2), asItBoots} {
			c.Tutti(c.deployment()...).Exits(0)
			if boots = len(c.userData()); !c.killAt(moment, update...) {
				c.t.Fatal("the update was never killed")
			}
			c.undeploy()
		}
	})
}

// The machine has booted with a token, which the step must honour when it starts over.
func TestServerKilledAsAMachineBoots(t *testing.T) {
	onEachCloud(t, func(c *cloud) {
		server := c.serve()
		c.addAccount(c.Settings()).Exits(0)
		first := server.Process
		c.called.Store(new(func(string, bool) {
			if len(c.userData()) > 0 {
				first.Kill()
			}
		}))
		c.Tutti(append(c.deployment(), "--detach")...).Exits(0)
		first.Wait()
		server.Restart()
		c.AwaitState(c.engine.Name, "succeeded")
		c.expectDeployed()
		if boots := len(c.userData()); boots != 1 {
			c.t.Errorf("%d machines have booted", boots)
		}
		c.undeploy()
	})
}
