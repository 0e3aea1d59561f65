package plan

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// RunOn is [Run] for what stands, which may come from several revisions. Each
// operation runs with the files of its own.
func RunOn(standing *modelv1.Standing, name string, given *modelv1.Inputs) (*modelv1.Plan, map[string]*modelv1.Value, []*modelv1.Diagnostic) {
	if len(standing.GetRevisions()) == 0 {
		edition := standing.GetEditions()[standing.GetRevision()]
		return Run(standing.GetModel(), edition.GetPackage(), edition.GetOptions(), name, given)
	}
	stands := NewRecord(standing)
	p := stands.planner()
	planned, inputs := p.run(name, given, func() bool {
		if !p.arrange() {
			return false
		}
		for v := range p.operations() {
			v.revision = stands.revisionOfStep(v)
		}
		return true
	})
	if planned == nil {
		return nil, nil, p.diagnostics.All()
	}
	l, needed := p.layout(nil), queuesByRevision(planned.GetSteps(), func(*modelv1.Step) bool { return true })
	needed[standing.GetRevision()] = l.used
	planned.Workspaces = stands.workspaces(l, needed)
	return planned, inputs, nil
}
