package providertest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

func checkBadCredentials(a *trial) {
	s, settings := a.newSite(), a.cloud.BadSettings()
	defer a.reopen()
	var err error
	a.provider, err = a.subject.Kind.Open(settings)
	a.must("Open", err)
	machine := s.machine("machine")
	_, listing := a.provider.Networks(a.t.Context())
	// A delete that took this for "nothing there" would leave an orphan.
	for _, err := range []error{listing, s.doing(machine), s.undoing(machine)} {
		if !errors.Is(err, fault.ErrUnauthenticated) {
			a.t.Fatalf("got %v, want ErrUnauthenticated", err)
		}
		for _, setting := range a.subject.Kind.Settings {
			if secret := settings[setting.Name]; setting.Secret && secret != "" && strings.Contains(err.Error(), secret) {
				a.t.Errorf("the error gives away %s: %v", setting.Name, err)
			}
		}
	}
}

func checkQuota(a *trial) {
	s := a.newSite()
	a.cloud.SetQuota(1)
	s.build("machine")
	before, second := a.objects(), s.extra(s.machine("second"))
	if err := s.doing(second); !errors.Is(err, fault.ErrRefused) {
		a.t.Fatalf("past the quota, got %v, want ErrRefused", err)
	}
	replacing := a.provider.Checker([]provider.Owner{s.owner("machine")})
	a.must("checking a successor", replacing.Machine(a.t.Context(), a.subject.Machine))
	if err := replacing.Machine(a.t.Context(), a.subject.Machine); !errors.Is(err, fault.ErrRefused) {
		a.t.Errorf("checking a machine past the quota gave %v, want ErrRefused", err)
	}
	s.build("machine")
	s.undo(second)
	a.expectObjects("after deleting a machine that was refused", before)
	a.cloud.SetQuota(2)
	s.do(second)
}

// checkCutOff interrupts one of a site's steps, and its undoing, after each request in turn.
func checkCutOff(a *trial, index int) {
	s := a.newSite()
	steps := s.steps()
	for _, step := range steps[:index] {
		s.do(step)
	}
	step, before := steps[index], a.objects()
	s.do(step)
	kinds, open := Kinds(a.objects()), a.cloud.Open()
	s.undo(step)

	for n, more := 1, true; more; n++ {
		when := fmt.Sprintf("cut off after request %d", n)
		more = a.cutOff(n, step.do)
		s.undo(step)
		a.expectObjects("made, "+when+", and deleted", before)

		a.cutOff(n, step.do)
		s.do(step)
		if got := Kinds(a.objects()); !slices.Equal(got, kinds) {
			a.t.Fatalf("made, %s, and repeated, the cloud holds %q, want the kinds %q", when, a.objects(), kinds)
		}
		a.expectOpen("made, "+when+", and repeated", open...)

		more = a.cutOff(n, step.undo) || more
		s.undo(step)
		a.expectObjects("deleted, "+when+", and repeated", before)
		a.expectOpen("deleted, " + when + ", and repeated")
	}
}

// cutOff ends a call once its nth request has taken effect, and reports whether it made so many.
func (a *trial) cutOff(n int, call func(context.Context) error) bool {
	a.t.Helper()
	ctx, cancel := context.WithCancel(a.t.Context())
	defer cancel()
	var requests atomic.Int64
	a.called.Store(new(func() {
		if requests.Add(1) == int64(n) {
			cancel()
		}
	}))
	err := call(ctx)
	a.called.Store(nil)
	a.reopen()
	if ctx.Err() == nil {
		a.must("a call that was not cut off", err)
	}
	return ctx.Err() != nil
}
