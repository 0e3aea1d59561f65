package view

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

// pastErrands is how many of the errands that have left the agenda a status shows, beside the refused ones.
const pastErrands = 5

// Reaction prints what a notification has set, and what each trigger has made of it.
func (s *Screen) Reaction(reaction *modelv1.Reaction) {
	if set := reaction.GetAttributes(); len(set) > 0 {
		s.printf("Set %s.\n", printable.Line(enumerate(set)))
	}
	if len(reaction.GetFirings()) == 0 {
		s.printf("No trigger listens for this event.\n")
	}
	for _, firing := range reaction.GetFirings() {
		verdict := s.paint(good, "fired")
		switch cause := printable.Line(firing.GetCause()); firing.GetState() {
		case modelv1.FiringState_FIRING_STATE_QUIET:
			verdict = "did not fire: " + cause
		case modelv1.FiringState_FIRING_STATE_REFUSED:
			verdict = s.paint(bad, "could not fire") + ": " + cause
		}
		s.printf("Trigger %s %s\n", s.paint(strong, printable.Line(firing.GetTrigger())), verdict)
	}
}

// Errand prints what has become of an errand.
func (s *Screen) Errand(errand *modelv1.ErrandStatus) {
	state := errandState(errand)
	s.printf("%s: %s", printable.Line(errand.GetDescription()), s.paint(state.tone, state.text))
	if cause := errand.GetCause(); cause != "" {
		s.printf(": %s", printable.Text(cause))
	}
	s.printf("\n")
}

func errandState(errand *modelv1.ErrandStatus) cell {
	switch state := errand.GetState(); state {
	case modelv1.ErrandState_ERRAND_STATE_BEGUN:
		return cell{runTone(errand.GetRunState()), export.Name(errand.GetRunState())}
	case modelv1.ErrandState_ERRAND_STATE_REFUSED:
		return cell{bad, export.Name(state)}
	case modelv1.ErrandState_ERRAND_STATE_WAITING:
		return cell{caution, export.Name(state)}
	default:
		return cell{plain, export.Name(state)}
	}
}

// errands prints those that wait, the latest others, and the latest that were refused.
func (s *Screen) errands(errands []*modelv1.ErrandStatus) {
	var rows [][]cell
	later := map[bool]int{}
	for _, errand := range slices.Backward(errands) {
		if state := errand.GetState(); state != modelv1.ErrandState_ERRAND_STATE_WAITING {
			refused := state == modelv1.ErrandState_ERRAND_STATE_REFUSED
			if later[refused]++; later[refused] > pastErrands {
				continue
			}
		}
		rows = append([][]cell{{
			{plain, errand.GetDescription()},
			errandState(errand),
			{plain, errand.GetAuthor()},
			{plain, ago(errand.GetSince())},
			{plain, strings.ReplaceAll(errand.GetCause(), "\n", "; ")},
		}}, rows...)
	}
	if len(rows) > 0 {
		s.printf("\n")
		s.table(append([][]cell{heading("ERRAND", "STATE", "FROM", "SINCE", "DETAIL")}, rows...))
	}
}
