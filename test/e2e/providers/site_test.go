//go:build e2e

// Package providers tests accounts, and how orchestrators carry out provider steps,
// against the stand-in for CloudStack.
package providers

import (
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack/cloudstacktest"
	"github.com/tutti-tosca/tutti/pkg/provider/providertest"
	"github.com/tutti-tosca/tutti/test/harness"
)

// site is a sandbox with a cloud, whose settings are in good.json and bad.json.
type site struct {
	*testing.T
	*harness.Sandbox
	cloud providertest.Cloud
	// before is what the cloud had at first.
	before []string
	calls  atomic.Int64
	// onChange, if set, runs once the next change has been made, and before it is answered.
	onChange atomic.Pointer[func()]
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	s := &site{T: t, Sandbox: harness.New(t)}
	s.cloud = cloudstacktest.Start(t, providertest.Options{Called: func(_ string, changes bool) {
		if s.calls.Add(1); !changes {
			return
		}
		if act := s.onChange.Swap(nil); act != nil {
			(*act)()
		}
	}})
	s.before = s.cloud.Objects()
	s.Unpack("testdata/templates.txtar", ".")
	for name, settings := range map[string]provider.Settings{"good.json": s.cloud.Settings(), "bad.json": s.cloud.BadSettings()} {
		text, err := json.Marshal(settings)
		harness.Check(t, err)
		s.Write(name, text)
	}
	return s
}

func (s *site) run(command string) harness.Result {
	s.Helper()
	return s.Tutti(strings.Fields(command)...)
}

func (s *site) addLab() {
	s.Helper()
	s.run("provider add lab --type cloudstack --from good.json").Exits(0)
}

// holdNextChange keeps the answer to the next change back. It returns what waits for that change, and what lets the answer go.
func (s *site) holdNextChange() (await, release func()) {
	var held atomic.Bool
	released := make(chan struct{})
	hold := func() {
		held.Store(true)
		<-released
	}
	s.onChange.Store(&hold)
	release = sync.OnceFunc(func() { close(released) })
	s.Cleanup(release)
	return func() { harness.Eventually(s.T, "a change in the cloud", held.Load) }, release
}

// quietly fails the test if the cloud is called meanwhile.
func (s *site) quietly(commands ...string) {
	s.Helper()
	for _, command := range commands {
		before := s.calls.Load()
		if s.run(command).Exits(0); s.calls.Load() != before {
			s.Errorf("`tutti %s` called the cloud", command)
		}
	}
}

func (s *site) hasMade(objects int) {
	s.Helper()
	if got := s.cloud.Objects(); len(got) != len(s.before)+objects {
		s.Errorf("the cloud has %q, want %d more than %q", got, objects, s.before)
	}
}

func (s *site) undeploy(name string) {
	s.Helper()
	s.run("undeploy " + name).Exits(0)
	if diff := cmp.Diff(s.before, s.cloud.Objects()); diff != "" {
		s.Errorf("the cloud is not as it was:\n%s", diff)
	}
}
