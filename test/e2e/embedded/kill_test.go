//go:build e2e

package embedded_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/test/harness"
)

// Each command is killed some time after the scripts' next record, so that the kills
// fall within scripts, between them, and while results are being stored.
func TestKillsAtManyMomentsRepeatNothing(t *testing.T) {
	for _, delay := range []time.Duration{0, 1, 2, 4, 7, 11, 16} {
		t.Run(fmt.Sprint(delay*time.Millisecond), func(t *testing.T) {
			s := harness.New(t)
			r := unpack(s, "shop", "shop")
			command := s.Start("tutti", "deploy", "shop", "--name", "shop")
			for seen := 0; seen < 2*len(shopScripts); seen = len(r.Journal()) {
				for deadline := time.Now().Add(time.Minute); len(r.Journal()) == seen; time.Sleep(time.Millisecond) {
					if time.Now().After(deadline) {
						t.Fatalf("the run is stuck after %q", r.Journal())
					}
				}
				time.Sleep(delay * time.Millisecond)
				command.Kill()
				command = s.Start("tutti", "resume", "shop")
			}
			command.Wait().Exits(0)
			r.Ran(shopScripts...)
			r.InOrder("db/create", "db/start", "api/create", "api/start", "web/create")
		})
	}
}
