package providertest

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/provider"
)

// trial is one part of the test's view of a cloud.
type trial struct {
	t        *testing.T
	subject  Subject
	provider provider.Provider
	// cloud is nil where the cloud is real.
	cloud Cloud
	uids  []string
	// called, when set, is told of each request to the stand-in.
	called atomic.Pointer[func()]
}

func newTrial(t *testing.T, subject Subject) *trial {
	t.Helper()
	a := &trial{t: t, subject: subject}
	if subject.Start != nil {
		a.cloud = subject.Start(t, Options{Called: func(string, bool) {
			if called := a.called.Load(); called != nil {
				(*called)()
			}
		}})
		a.subject.Settings = a.cloud.Settings()
	}
	a.reopen()
	before := a.objects()
	t.Cleanup(func() {
		a.expectObjects("at the end", before)
		a.expectOpen("at the end")
	})
	return a
}

// reopen takes a provider that remembers nothing, as after a crash.
func (a *trial) reopen() {
	a.t.Helper()
	var err error
	a.provider, err = a.subject.Kind.Open(a.subject.Settings)
	a.must("Open", err)
}

// deployment returns the owners of a new deployment's nodes. All deployments have one name.
func (a *trial) deployment() func(node string) provider.Owner {
	uid := strings.ToLower(rand.Text())
	a.uids = append(a.uids, uid)
	return func(node string) provider.Owner {
		return provider.Owner{UID: uid, Node: node, Project: "default", Deployment: "contract"}
	}
}

// must ends the test if a call has failed.
func (a *trial) must(call string, err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatalf("%s: %v", call, err)
	}
}

// atEnd makes a call when the test ends, before those that were given earlier.
func (a *trial) atEnd(name string, call func(context.Context) error) {
	a.t.Cleanup(func() {
		if err := call(context.Background()); err != nil {
			a.t.Errorf("cleaning up %s: %v", name, err)
		}
	})
}

func (a *trial) objects() []string {
	switch {
	case a.cloud != nil:
		return a.cloud.Objects()
	case a.subject.Objects != nil && len(a.uids) > 0:
		return a.subject.Objects(a.uids...)
	}
	return nil
}

// Kinds returns objects without their names, which a cloud may choose afresh each time.
func Kinds(objects []string) (kinds []string) {
	for _, object := range objects {
		kind, _, _ := strings.Cut(object, " ")
		kinds = append(kinds, kind)
	}
	slices.Sort(kinds)
	return kinds
}

func (a *trial) expectObjects(when string, want []string) {
	a.t.Helper()
	if got := a.objects(); !slices.Equal(got, want) {
		a.t.Fatalf("%s, the cloud holds\n%q, want\n%q", when, got, want)
	}
}

func (a *trial) expectOpen(when string, want ...string) {
	a.t.Helper()
	if a.cloud == nil {
		return
	}
	if got := a.cloud.Open(); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		a.t.Errorf("%s, what is open is %q, want %q", when, got, want)
	}
}
