package owner

import (
	"time"

	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Observer is told of what owners have stored. It must not block.
type Observer interface {
	Appended(took time.Duration)
	StepEnded(trace string, summary *modelv1.Summary, step *modelv1.StepStatus)
	RunStopped(summary *modelv1.Summary)
}

// Observe must be called before the replica owns anything.
func (r *Replica) Observe(observer Observer) { r.observer = observer }

func (o *owner) observe(events []*enginev1.Event, summary *modelv1.Summary, took time.Duration) {
	if o.observer == nil {
		return
	}
	d := o.view.Deployment
	o.observer.Appended(took)
	for _, event := range events {
		if finished := event.GetFinished(); finished != nil && !finished.GetNeverStarted() {
			if step := d.Step(finished.GetStep()); step.GetStarted() != nil {
				// A step that will be tried again is ready by now.
				step.State = finished.GetState()
				o.observer.StepEnded(d.Trace(), summary, step)
			}
		}
	}
}

// observeStop follows a record in which the run has moved.
func (o *owner) observeStop() {
	if d := o.view.Deployment; o.observer != nil && !d.Busy() {
		o.observer.RunStopped(d.Summary())
	}
}
