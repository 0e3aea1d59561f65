package orchestrator

import (
	"context"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Describe never gives out a sensitive value.
func (s *Service) Describe(ctx context.Context, request *orchestratorv1.DescribeRequest) (*orchestratorv1.DescribeResponse, error) {
	d, err := s.deployment(ctx, request.GetName())
	if err != nil {
		return nil, err
	}
	response := &orchestratorv1.DescribeResponse{Plan: d.Plan(), Status: d.Status()}
	if !request.GetWithoutModel() {
		response.Model = export.Redacted(d.Model())
	}
	if request.GetValuesOf() != "" {
		response.Values = currentValues(d, request.GetValuesOf())
	}
	if request.GetReasonsOf() != "" {
		if response.Explanations, err = s.Reasons(ctx, d, request.GetReasonsOf()); err != nil {
			return nil, err
		}
	}
	return response, nil
}

// currentValues reads all that a node's type declares.
func currentValues(d *engine.Deployment, node string) (values []*modelv1.Assignment) {
	read := d.Reader()
	add := func(capability string, properties, attributes map[string]*modelv1.Definition) {
		definitions := map[string]*modelv1.Definition{}
		maps.Copy(definitions, properties)
		maps.Copy(definitions, attributes)
		for _, name := range slices.Sorted(maps.Keys(definitions)) {
			target := &modelv1.Reference{Owner: node, Capability: capability, Name: name}
			v := read(target)
			if value.IsNull(v) {
				continue
			}
			if definitions[name].GetSensitive() {
				v = value.MarkSensitive(v)
			}
			values = append(values, &modelv1.Assignment{Target: target, Value: value.Redact(v)})
		}
	}
	declared := d.Model().GetTypes().GetNode()[topology.New(d.Model()).Node(node).GetType()]
	add("", declared.GetProperties(), declared.GetAttributes())
	for _, name := range slices.Sorted(maps.Keys(declared.GetCapabilities())) {
		add(name, declared.GetCapabilities()[name].GetProperties(), declared.GetCapabilities()[name].GetAttributes())
	}
	return values
}
