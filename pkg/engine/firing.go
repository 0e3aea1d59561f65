package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/function"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/trigger"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// maxAmount is past any bound on a count, and keeps sums of counts from overflowing.
const maxAmount = 1 << 32

var errDoesNotHold = errors.New("its condition does not hold")

// firing decides what one trigger makes of a notification.
type firing struct {
	*modelv1.Trigger
	name   string
	turn   *turn
	notice *notice
	// notified gathers what is to be remembered.
	notified *enginev1.Notified
}

func (f *firing) decide() *modelv1.Firing {
	result := &modelv1.Firing{Trigger: f.name, State: modelv1.FiringState_FIRING_STATE_QUIET}
	if result.Cause = cmp.Or(trigger.Unusable(f.Trigger), trigger.OffSchedule(f.Trigger, f.turn.now)); result.Cause != "" {
		return result
	}
	nodes, err := f.firesFor()
	if err != nil {
		result.Cause = err.Error()
		return result
	}
	if result.Errands, err = f.fire(nodes); err != nil {
		result.State, result.Cause = modelv1.FiringState_FIRING_STATE_REFUSED, err.Error()
		f.turn.endErrand(&modelv1.ErrandStatus{
			Id: f.errandID(0), Author: f.author(), Description: "its action", During: f.during(),
			State: modelv1.ErrandState_ERRAND_STATE_REFUSED, Since: timestamppb.New(f.turn.now), Cause: result.GetCause(),
		})
		return result
	}
	result.State = modelv1.FiringState_FIRING_STATE_FIRED
	return result
}

// firesFor returns the watched nodes for which the condition holds, or else why there is none.
func (f *firing) firesFor() (nodes []string, why error) {
	concerned := map[string]bool{}
	for _, owner := range f.notice.owners {
		r := f.turn.graph.Relationship(owner)
		concerned[owner], concerned[r.GetSource()], concerned[r.GetTarget()] = true, true, true
	}
	for _, w := range f.GetWatches() {
		if !concerned[w.GetNode()] {
			continue
		}
		if err := f.judge(w); err == nil {
			nodes = append(nodes, w.GetNode())
		} else if why == nil {
			why = err
		}
	}
	if len(nodes) > 0 {
		return nodes, nil
	}
	return nil, cmp.Or(why, fmt.Errorf("it does not watch %s", f.notice.GetNode()))
}

// judge counts the notification as one evaluation, and says why the trigger does not fire for a node.
func (f *firing) judge(w *modelv1.Watch) error {
	if !trigger.Remembers(f.Trigger) {
		return f.test(w, f.reading(), f.notice.report())
	}
	key, needed := seriesKey(f.name, w.GetNode()), int(f.GetEvaluations())
	sample := &enginev1.Sample{Time: timestamppb.New(f.turn.now)}
	window := trigger.Window(f.Trigger, f.turn.agenda.series[key], sample)
	// Unless it is to wait for more, it starts afresh.
	f.notified.Series[key] = &enginev1.Series{}
	if f.GetMethod() != "" {
		sample.Values = f.measure(w)
	} else if err := f.test(w, f.reading(), f.notice.report()); err != nil {
		return err
	}
	var err error
	if had := len(window.GetSamples()); had < needed {
		err = fmt.Errorf("it has %d of the %d evaluations that it needs", had, needed)
	} else if f.GetMethod() != "" {
		err = f.testStatistic(w, window)
	}
	if err != nil {
		f.notified.Series[key] = window
	}
	return err
}

// reading sees the attributes as the notification leaves them.
func (f *firing) reading() *reading {
	r := f.turn.read()
	r.proposed = f.notice.assigned
	return r
}

// measure returns the numbers that a condition reads.
func (f *firing) measure(w *modelv1.Watch) map[string]*modelv1.Value {
	values, r := map[string]*modelv1.Value{}, f.reading()
	if v := f.notice.report(); trigger.Measurable(v) {
		values[reportedKey] = v
	}
	for reference := range value.References(w.GetCondition()) {
		if v := r.resolve(value.Ref(reference), nil, "").value; trigger.Measurable(v) {
			values[measureName(reference)] = v
		}
	}
	return values
}

func measureName(r *modelv1.Reference) string {
	return topology.AttributeOf(r).String() + value.Key(value.List(r.GetPath()...))
}

// testStatistic tests the condition with the trigger's method applied to each number that it reads.
func (f *firing) testStatistic(w *modelv1.Watch, window *enginev1.Series) error {
	var summarize func(*modelv1.Value) *modelv1.Value
	summarize = func(v *modelv1.Value) *modelv1.Value {
		if reference := v.GetReference(); reference != nil {
			return cmp.Or(trigger.Statistic(f.Trigger, window, measureName(reference)), v)
		}
		return value.Rewrite(v, summarize)
	}
	if w.GetCondition() == nil {
		return nil
	}
	reported := cmp.Or(trigger.Statistic(f.Trigger, window, reportedKey), f.notice.report())
	err := f.test(&modelv1.Watch{Condition: summarize(w.GetCondition())}, f.reading(), reported)
	if errors.Is(err, errDoesNotHold) {
		return fmt.Errorf("%w for the %s of %d", err, f.GetMethod(), len(window.GetSamples()))
	}
	return err
}

func (f *firing) test(w *modelv1.Watch, r *reading, reported *modelv1.Value) error {
	if w.GetCondition() == nil {
		return nil
	}
	switch verdict, err := r.ofEvent(w.GetCondition(), reported); {
	case err != nil:
		return fmt.Errorf("its condition cannot be evaluated: %w", err)
	case !value.IsBool(verdict):
		return errors.New("its condition is neither true nor false")
	case !verdict.GetBoolean():
		return errDoesNotHold
	}
	return nil
}

// ofEvent evaluates one of a trigger's values. Reported is what value() gives, or nil.
func (r *reading) ofEvent(v, reported *modelv1.Value) (*modelv1.Value, error) {
	if reported == nil && value.Contains(v, func(part *modelv1.Value) bool { return part.GetCall().GetFunction() == "value" }) {
		return nil, fmt.Errorf("the event has no key %q", reportedKey)
	}
	scope := &scope{reading: r}
	evaluator := function.Evaluator{Types: r.Model().GetTypes(), Scope: scope, Diagnostics: &r.diagnostics}
	result := evaluator.Test(v, reported)
	if err := r.err(); err != nil {
		return nil, err
	}
	if !value.Known(result) && scope.unset != nil {
		return nil, fmt.Errorf("%s is not set", scope.unset)
	}
	return result, nil
}

// fire puts the action on the agenda, and returns the ids under which it waits.
func (f *firing) fire(nodes []string) ([]string, error) {
	var depth uint32
	if f.during() != 0 {
		depth = f.turn.agenda.depth
	}
	var errands []*enginev1.Errand
	for i, stage := range f.GetStages() {
		errand := &enginev1.Errand{Id: f.errandID(i), Author: f.author(), Depth: depth, During: f.during()}
		if err := f.describe(errand, stage, nodes); err != nil {
			return nil, err
		}
		if errand.GetKind() != nil {
			errands = append(errands, errand)
		}
	}
	f.turn.hold(false)
	if twins := f.turn.waitingTwins(errands); twins != nil {
		return twins, nil
	}
	key := seriesKey(f.name, "")
	firings, err := trigger.Admit(f.turn.agenda.series[key], depth, f.turn.now)
	if err != nil {
		return nil, err
	}
	f.notified.Series[key] = firings
	return f.turn.enqueue(errands)
}

// during returns the run that may have caused the notification, or 0.
func (f *firing) during() uint32 {
	if f.turn.Busy() {
		return f.turn.run
	}
	return 0
}

func (f *firing) author() string { return "trigger " + f.name }

// errandID is unique though a client may use a notification's id again, once that is forgotten.
func (f *firing) errandID(stage int) string {
	return fmt.Sprintf("%s/%d/%d/%d", f.notice.GetId(), f.turn.now.UnixMilli(), len(f.notified.GetReaction().GetFirings()), stage)
}

// describe gives an errand the work of a stage, unless there is none.
func (f *firing) describe(errand *enginev1.Errand, stage *modelv1.Stage, nodes []string) error {
	switch stage.GetDelegate() {
	case "":
		errand.Kind = &enginev1.Errand_Run{Run: &enginev1.Invocation{Workflow: stage.GetWorkflow()}}
		return nil
	case trigger.Heal:
		ailing := slices.DeleteFunc(slices.Clone(nodes), func(id string) bool { return !slices.Contains(stage.GetTargets(), id) })
		if len(ailing) == 0 {
			ailing = stage.GetTargets()
		}
		if len(ailing) > 0 {
			errand.Kind = &enginev1.Errand_Heal{Heal: &enginev1.Healing{Nodes: ailing}}
		}
		return nil
	}
	amount, err := f.reading().ofEvent(cmp.Or(stage.GetAmounts()[nodes[0]], stage.GetAmount()), f.notice.report())
	if err == nil && (!value.IsInt(amount) || amount.GetInteger() < 0) {
		err = fmt.Errorf("it must be an integer from 0 up, and is %s", value.Describe(amount))
	}
	if err != nil {
		return fmt.Errorf("input %q of %s: %w", trigger.AmountInput(stage.GetDelegate()), stage.GetDelegate(), err)
	}
	resize := &enginev1.Resize{Template: stage.GetTargets()[0]}
	switch n := min(amount.GetInteger(), maxAmount); {
	case stage.GetDelegate() == trigger.Scale:
		resize.Amount = &enginev1.Resize_To{To: n}
	case n == 0:
		return nil
	case stage.GetDelegate() == trigger.ScaleIn:
		resize.Amount = &enginev1.Resize_By{By: -n}
	default:
		resize.Amount = &enginev1.Resize_By{By: n}
	}
	errand.Kind = &enginev1.Errand_Resize{Resize: resize}
	return nil
}

// Room returns the count and the bounds of a node template that a trigger scales, or nil.
func (d *Deployment) Room(template string) *modelv1.Room {
	for _, t := range d.triggers() {
		for _, stage := range t.GetStages() {
			if stage.GetRoom() != nil && stage.GetTargets()[0] == template {
				return stage.GetRoom()
			}
		}
	}
	return nil
}
