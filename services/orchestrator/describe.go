package orchestrator

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/export"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// Describe never gives out a sensitive value.
func (s *Service) Describe(ctx context.Context, request *orchestratorv1.DescribeRequest) (*orchestratorv1.DescribeResponse, error) {
	d, err := s.deployment(ctx, request.GetName())
	if err != nil {
		return nil, err
	}
	return &orchestratorv1.DescribeResponse{Model: export.Redacted(d.Model()), Plan: d.Plan(), Status: d.Status()}, nil
}
