package normalize

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/trigger"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// checkDelegate only warns of an unknown workflow, since other orchestrators provide others.
func (m *manager) checkDelegate(at site, d *syntax.Activity, a *modelv1.Activity) {
	name, known := d.Name.Text, providedWorkflows()
	if at.trigger {
		known = append(known, trigger.Delegates()...)
	}
	switch {
	case !slices.Contains(known, name):
		finding := m.diagnostics.Warnf(diag.UnknownWorkflow, a.Range, "Tutti has no workflow %q to delegate to", name).
			Hintf("it has: %s", strings.Join(known, ", "))
		if slices.Contains(trigger.Delegates(), name) {
			finding.Hintf("only a trigger can delegate to %q", name)
		}
	case slices.Contains(trigger.Delegates(), name):
		m.diagnostics.Notef(diag.Extension, a.Range, "the workflow %q is an extension of Tutti's", name)
		m.checkChange(at, d, a)
	}
}

// checkChange checks a trigger's activity that scales or heals.
func (m *manager) checkChange(at site, d *syntax.Activity, a *modelv1.Activity) {
	name, inputs := d.Name.Text, map[string]*modelv1.Definition{}
	amount := trigger.AmountInput(name)
	if amount != "" {
		inputs[amount] = &modelv1.Definition{Range: a.Range, Schema: &modelv1.Schema{Type: schema.Integer}, Required: name == trigger.Scale}
		if len(at.subjects) == 0 {
			m.diagnostics.Errorf(diag.InvalidTarget, a.Range, "there is nothing for %q to scale", name).Hintf("give the policy targets")
		}
	}
	m.passInputs(at, d, a, "workflow "+strconv.Quote(name), inputs)
	if v := a.Inputs[amount]; value.IsInt(v) && v.GetInteger() < 0 {
		m.diagnostics.Errorf(diag.InvalidCount, v.Range, "input %q must be an integer from 0 up", amount)
	}
}
