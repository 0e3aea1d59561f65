package orchestrator

import (
	"log/slog"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/access"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	"github.com/tutti-tosca/tutti/pkg/rpc"
)

func TestEveryMethodHasARole(t *testing.T) {
	server := rpc.NewServer(slog.New(slog.DiscardHandler))
	(&Service{}).Register(server)
	for service, info := range server.GetServiceInfo() {
		open := service == "tutti.agent.v1.AgentService" || service == "grpc.health.v1.Health"
		for _, method := range info.Methods {
			rule := access.RuleOf("/" + service + "/" + method.Name)
			if rule.Open != open || !open && rule.Role == accessv1.Role_ROLE_UNSPECIFIED {
				t.Errorf("%s.%s needs the option (tutti.access.v1.role)", service, method.Name)
			}
		}
	}
}
