package embedded

import (
	"context"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/services/orchestrator"
	"github.com/tutti-tosca/tutti/services/parser"
	"github.com/tutti-tosca/tutti/services/processor"
	"github.com/tutti-tosca/tutti/services/resolver"
)

// Plan needs no home, because a plan depends on nothing that is stored.
func Plan(ctx context.Context, request *orchestratorv1.PlanRequest) (*orchestratorv1.PlanResponse, error) {
	return orchestrator.Plan(ctx, newProcessor(), request, &inventoryv1.Inventory{})
}

func newProcessor() processorv1.ProcessorServiceClient {
	return processor.New(parser.New().Client(), resolver.New().Client()).Client()
}
