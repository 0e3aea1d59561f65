package console

import (
	"cmp"
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// These bound the header. The run's page has more failures, and any template's name can be typed.
const (
	maxFailuresShown      = 3
	maxTemplatesSuggested = 100
)

// deploymentHeader is what every page of a deployment starts with.
type deploymentHeader struct {
	Summary   *modelv1.Summary
	Outputs   map[string]*modelv1.Value
	Templates []templateCount
	Failures  excerpt[*modelv1.StepStatus]
	// Uncertain means that a step's outcome is unknown, so the user must say whether to repeat it.
	Uncertain          bool
	Running, Resumable bool
}

type templateCount struct {
	Name      string
	Instances int
}

func loadDeploymentHeader(v *visit) (*deploymentHeader, error) {
	status, err := v.status()
	if err != nil {
		return nil, err
	}
	outputs, err := v.Orchestrator.Outputs(v.Context(), &orchestratorv1.OutputsRequest{Name: v.Name})
	if err != nil {
		return nil, err
	}
	h := &deploymentHeader{Summary: status.GetSummary(), Outputs: outputs.GetOutputs(), Templates: largestTemplates(status.GetNodes())}
	h.Running = h.Summary.GetState() == modelv1.RunState_RUN_STATE_RUNNING
	h.Resumable = h.Summary.GetState() != modelv1.RunState_RUN_STATE_SUCCEEDED && (!h.Running || h.Summary.GetFailed() > 0)
	var failures []*modelv1.StepStatus
	for _, step := range status.GetSteps() {
		h.Uncertain = h.Uncertain || step.GetState() == modelv1.StepState_STEP_STATE_UNKNOWN
		if hasFailed(step) {
			failures = append(failures, step)
		}
	}
	h.Failures = excerptOf(failures, maxFailuresShown)
	return h, nil
}

// largestTemplates puts first those with the most instances, which are the likeliest to be scaled.
func largestTemplates(nodes []*modelv1.NodeStatus) (templates []templateCount) {
	counts := map[string]int{}
	for _, node := range nodes {
		counts[node.GetTemplate()]++
	}
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for _, name := range excerptOf(names, maxTemplatesSuggested).Shown {
		templates = append(templates, templateCount{name, counts[name]})
	}
	return templates
}
