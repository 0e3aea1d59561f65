package orchestrator

import (
	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

// OnWork calls wake when a run first offers a step to a host, or waits for one
// that the host's agent has taken. It may call twice.
func (s *Service) OnWork(host string, wake func()) error {
	// Owners take any subscriber for an agent, so these must not stay.
	for _, to := range []string{subject.Offers("", address.Queue{Host: host}), subject.Reminders("", host)} {
		subscription, err := s.conn.Subscribe(to, func(*nats.Msg) { wake() })
		if err == nil {
			err = subscription.AutoUnsubscribe(1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
