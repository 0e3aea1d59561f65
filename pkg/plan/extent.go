package plan

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// extent is how much of a model a planner weaves. Nil is all of it.
type extent struct {
	// woven has the nodes and calls that get vertices. Any other satisfies every wait.
	woven map[string]bool
	// running reports whether a node has started, and stays.
	running func(node string) bool
	// runs reports whether an operation of a relationship is wanted.
	runs func(*modelv1.Relationship, action) bool
	// restarts reports whether a node that stays may be stopped.
	restarts func(node string) bool
	// modifies returns what runs on a node that stays, before its configure.
	modifies func(*modelv1.Node) []action
}

func (e *extent) weaves(id string) bool { return e == nil || e.woven[id] }

func (e *extent) isRunning(node string) bool { return e != nil && e.running != nil && e.running(node) }

func (e *extent) isRestarted(node string) bool {
	return e != nil && e.restarts != nil && e.restarts(node)
}

func (e *extent) wants(r *modelv1.Relationship, a action) bool { return e == nil || e.runs(r, a) }

func (e *extent) modifications(node *modelv1.Node) []action {
	if e == nil || e.modifies == nil {
		return nil
	}
	return e.modifies(node)
}

// settledLifecycle is that of every node which is not woven.
func settledLifecycle() *lifecycle {
	var l lifecycle
	nothing := &vertex{settled: true}
	for state := range l.enters {
		l.enters[state], l.leaves[state] = nothing, nothing
	}
	return &l
}

// within returns a planner for a part of p's model, which p has built.
func (p *planner) within(e *extent) *planner {
	return &planner{
		model: p.model, topology: p.topology, pkg: p.pkg, options: p.options, backings: p.backings, bases: p.bases,
		late: newLateness(p.model), lifecycles: make(map[string]*lifecycle, len(p.lifecycles)), links: map[string][]*vertex{},
		extent: e, lenient: true,
	}
}
