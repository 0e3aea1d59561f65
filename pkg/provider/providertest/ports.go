package providertest

import (
	"errors"
	"fmt"
	"sync"

	"github.com/tutti-tosca/tutti/pkg/provider"
)

// opening is a line of [Cloud.Open].
func opening(public, private uint16, source string) string {
	return fmt.Sprintf("tcp %d -> %d from %s", public, private, source)
}

// checkPorts expects a port to be open just while it has both a forwarding and a rule.
func checkPorts(a *trial) {
	const branch = "198.51.100.0/24"
	s := a.newSite()
	s.build("front", "back", "machine", "address", "forward")
	a.expectOpen("with a forwarding and no rule")
	s.build("rule")
	web := opening(s.port, 80, office)
	a.expectOpen("with a forwarding and then a rule", web)

	span := s.extra(s.rule("span", "tcp", 18440, 18449, branch))
	s.do(span)
	a.expectOpen("with a rule for ports that lead nowhere", web)
	var reached provider.Forward
	inside := s.extra(s.forward("inside", "tcp", 18443, 443, &reached))
	s.do(inside)
	// One is past the rule's range, and the other has not its protocol.
	s.do(s.extra(s.forward("outside", "tcp", 18450, 8443, &reached)))
	s.do(s.extra(s.forward("datagrams", "udp", 18444, 443, &reached)))
	secure := opening(18443, 443, branch)
	a.expectOpen("with a rule and then forwardings", web, secure)

	s.undo(inside)
	a.expectOpen("with a forwarding removed", web)
	s.do(inside)
	a.expectOpen("with the forwarding back", web, secure)
	s.undo(span)
	a.expectOpen("with a rule removed", web)
}

// checkConcurrent makes at once what a plan would, much of which shares one object of the cloud.
func checkConcurrent(a *trial) {
	s := a.newSite()
	steps := s.steps()
	s.together(s.doing, steps[0], steps[1], steps[2])
	if s.Front.CIDR.Overlaps(s.Back.CIDR) {
		a.t.Errorf("two networks that one machine may join have %s and %s", s.Front.CIDR, s.Back.CIDR)
	}
	s.together(s.doing, steps[3], steps[5])
	before := a.objects()

	ports := []step{steps[4]}
	var want []string
	for i := range uint16(3) {
		ports = append(ports,
			s.extra(s.forward(fmt.Sprint("forward", i), "tcp", 18500+i, 8000+i, new(provider.Forward))),
			s.extra(s.rule(fmt.Sprint("rule", i), "tcp", 18500+i, 18500+i, office)))
		want = append(want, opening(18500+i, 8000+i, office))
	}
	s.together(s.doing, ports...)
	a.expectOpen("after concurrent calls", want...)
	s.together(s.undoing, ports...)
	a.expectOpen("after concurrent deletes")
	a.expectObjects("after concurrent deletes", before)
	s.together(s.undoing, steps[3], steps[5])
	s.together(s.undoing, steps[0], steps[1], steps[2])
}

func (s *site) doing(step step) error   { return step.do(s.t.Context()) }
func (s *site) undoing(step step) error { return step.undo(s.t.Context()) }

func (s *site) together(call func(step) error, steps ...step) {
	s.t.Helper()
	failures := make([]error, len(steps))
	var calls sync.WaitGroup
	for i, step := range steps {
		calls.Go(func() {
			if err := call(step); err != nil {
				failures[i] = fmt.Errorf("%s: %w", step.name, err)
			}
		})
	}
	calls.Wait()
	s.must("concurrent calls", errors.Join(failures...))
}
