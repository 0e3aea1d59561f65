// Package trigger has the rules of policy triggers: when one is active, how its
// condition is judged over time, what it may ask for, and how often. It does no I/O.
package trigger

import (
	"fmt"
	"time"

	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// The workflows that a trigger can delegate to, beyond those that any workflow can.
const (
	ScaleOut = "scale_out"
	ScaleIn  = "scale_in"
	Scale    = "scale"
	Heal     = "heal"
)

// Delegates lists those workflows.
func Delegates() []string { return []string{ScaleOut, ScaleIn, Scale, Heal} }

// AmountInput returns the name of the one input that such a workflow takes, or "".
func AmountInput(delegate string) string {
	switch delegate {
	case ScaleOut, ScaleIn:
		return "by"
	case Scale:
		return "count"
	}
	return ""
}

// Resized returns the count that a resize leads to, as far as there is room.
func Resized(room *modelv1.Room, resize *enginev1.Resize) uint32 {
	wanted := resize.GetTo()
	if resize.GetBy() != 0 {
		wanted = int64(room.GetCount()) + resize.GetBy()
	}
	return uint32(min(max(wanted, int64(room.GetLeast())), int64(room.GetMost())))
}

// OffSchedule says why a trigger is not active now, or returns "".
func OffSchedule(t *modelv1.Trigger, now time.Time) string {
	instant := func(t *modelv1.Timestamp) time.Time { return time.Unix(t.GetUnixSeconds(), int64(t.GetNanos())) }
	switch start, end := t.GetStartTime(), t.GetEndTime(); {
	case start != nil && now.Before(instant(start)):
		return fmt.Sprintf("its schedule starts at %s", start.GetText())
	case end != nil && now.After(instant(end)):
		return fmt.Sprintf("its schedule ended at %s", end.GetText())
	}
	return ""
}
