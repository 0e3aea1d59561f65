package embedded

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/conductor"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/services/parser"
	"github.com/tutti-tosca/tutti/services/processor"
	"github.com/tutti-tosca/tutti/services/resolver"
)

// Plan answers for a home that has not been used, and does not create it.
func Plan(ctx context.Context, request *orchestratorv1.PlanRequest) (*orchestratorv1.PlanResponse, error) {
	proto.Merge(request, &orchestratorv1.PlanRequest{Options: &modelv1.PlanOptions{Pools: askedPools()}})
	return conductor.Plan(ctx, NewProcessor(), request)
}

// NewProcessor returns a processor, with its parser and resolver, within this process.
func NewProcessor() processorv1.ProcessorServiceClient { return newProcessor(&Parsed{}) }

func newProcessor(known *Parsed) processorv1.ProcessorServiceClient {
	return processor.New(forewarned{parser.New().Client(), known}, resolver.New().Client()).Client()
}
