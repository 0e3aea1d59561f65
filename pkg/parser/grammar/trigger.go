package grammar

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func (d *decoder) trigger(e entry) *syntax.Trigger {
	t := &syntax.Trigger{Name: nameOf(e.Key)}
	event := into("event", &t.Event, d.event)
	event.required = !d.version1 || e.Value.Lookup("event_type") == nil
	fields := []field{
		into("description", &t.Description, d.description),
		event,
		{key: "condition", read: func(e entry) { d.triggerCondition(e, t) }},
		required(into("action", &t.Action, d.action)),
	}
	if d.version1 {
		// 1.1 and 1.2 list the keys of the extended condition among the trigger's own.
		fields = append(append(fields, d.extendedCondition(t)...),
			into("event_type", &t.Event, d.event),
			field{key: "schedule", read: func(e entry) { d.schedule(e, t) }},
			into("target_filter", &t.Filter, d.eventFilter),
		)
	}
	d.fields(e, "a trigger", fields...)
	if !event.required && e.Value.Lookup("event") != nil {
		d.invalid(e.Key, `trigger %q cannot have both "event" and "event_type"`, e.Key.Text)
	}
	return t
}

// event reads a name, which 1.1 and 1.2 may put under "type".
func (d *decoder) event(e entry) (name syntax.Name) {
	if !d.version1 || e.Value.Kind != yamlfile.Map {
		return d.name(e)
	}
	d.fields(e, "an event", required(into("type", &name, d.name)))
	return name
}

func (d *decoder) schedule(e entry, t *syntax.Trigger) {
	d.fields(e, "a schedule",
		required(into("start_time", &t.Start, d.timestamp)),
		required(into("end_time", &t.End, d.timestamp)),
	)
	if t.Start != nil && t.End != nil {
		if order, _ := value.Compare(value.Timestamp(t.Start), value.Timestamp(t.End)); order > 0 {
			d.invalid(e.Key, "the schedule ends before it starts")
		}
	}
}

func (d *decoder) timestamp(e entry) *modelv1.Timestamp {
	t, err := value.ParseTimestamp(e.Value.Text)
	if err != nil {
		d.invalid(e.Value, "%q must be a timestamp, such as 2030-01-31T12:00:00Z", e.Key.Text)
	}
	return t
}

func (d *decoder) eventFilter(e entry) *syntax.EventFilter {
	f := &syntax.EventFilter{}
	d.fields(e, "a target filter",
		required(into("node", &f.Node, d.name)),
		into("requirement", &f.Requirement, d.name),
		into("capability", &f.Capability, d.name),
	)
	return f
}

// triggerCondition reads a condition clause, or the extended notation (1.3 section 3.6.22.3.2).
func (d *decoder) triggerCondition(e entry, t *syntax.Trigger) {
	if d.version1 {
		extended := d.extendedCondition(t)
		if slices.ContainsFunc(e.Value.Entries, func(child entry) bool {
			return child.Key.Text == "constraint" || fieldIndex(extended, child.Key.Text) >= 0 && child.Value.IsScalar()
		}) {
			d.fields(e, "a condition", extended...)
			return
		}
	}
	d.addCondition(e, t)
}

func (d *decoder) extendedCondition(t *syntax.Trigger) []field {
	return []field{
		{key: "constraint", read: func(e entry) { d.addCondition(e, t) }},
		into("period", &t.Period, d.value),
		into("evaluations", &t.Evaluations, d.countFrom(1)),
		into("method", &t.Method, d.text),
	}
}

// addCondition adds to a trigger's condition, since 1.x has two keys for one.
func (d *decoder) addCondition(e entry, t *syntax.Trigger) {
	c := d.conditionClause(e)
	t.Condition.Test = allOf(e.Key, []*modelv1.Value{t.Condition.Test, c.Test})
	t.Condition.Attributes = append(t.Condition.Attributes, c.Attributes...)
}

// action reads a list of activities. In 1.1 and 1.2 it is the name of a workflow, or a map of operations.
func (d *decoder) action(e entry) []*syntax.Activity {
	switch {
	case d.version1 && e.Value.Kind == yamlfile.Text:
		return []*syntax.Activity{{Kind: syntax.Inline, Name: d.name(e)}}
	case d.version1 && e.Value.Kind == yamlfile.Map:
		return mapOf(d, d.actionOperation)(e)
	default:
		return d.activities(e)
	}
}

func (d *decoder) actionOperation(e entry) *syntax.Activity {
	if slices.Contains(activityKinds(), e.Key.Text) {
		d.slip(e.Key, "an action should be a list of activities").Hintf(`put "- " before %q`, e.Key.Text)
		return d.activity(e)
	}
	return &syntax.Activity{Name: nameOf(e.Key), Operation: d.operation(e, d.argument)}
}
