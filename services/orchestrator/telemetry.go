package orchestrator

import (
	"context"

	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	"github.com/tutti-tosca/tutti/pkg/telemetry"
)

func (s *server) startTelemetry(ctx context.Context) (err error) {
	if s.config.Telemetry, err = telemetry.Start(ctx, "tutti-orchestrator", s.config.Log); err == nil {
		s.onStop(s.config.Telemetry.Close)
	}
	return err
}

// serveTelemetry needs the store, which holds the tokens.
func (s *server) serveTelemetry() {
	s.mux.Handle("GET /metrics", s.service.gate.Require(accessv1.Role_ROLE_VIEWER, s.config.Telemetry.Metrics()))
	s.mux.Handle(telemetry.ProfilesPath, s.service.gate.Require(accessv1.Role_ROLE_ADMIN, telemetry.Profiles()))
}

func (s *Service) measure(t *telemetry.Telemetry) {
	s.replica.Observe(t.Runs())
	t.Gauge("tutti_owned_deployments", "Deployments with work that this replica owns.", func() int { return len(s.replica.Deployments()) })
	t.Gauge("tutti_connected_agents", "Agents that are connected to this replica.", s.dispatcher.Connected)
	t.Gauge("tutti_nats_connected", "1 while this replica is connected to NATS.", func() int {
		if s.conn.IsConnected() {
			return 1
		}
		return 0
	})
}
