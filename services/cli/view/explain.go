package view

import (
	"github.com/tutti-tosca/tutti/pkg/explain"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

// Explanations prints the reasons behind some nodes.
func (s *Screen) Explanations(explanations []*modelv1.Explanation) {
	for i, e := range explanations {
		if i > 0 {
			s.printf("\n")
		}
		s.headline("", e.GetNode(), e.GetType(), e.GetRange())
		for _, sentence := range e.GetOrigin() {
			s.printf("  %s\n", printable.Line(sentence))
		}
		for _, r := range e.GetRelationships() {
			s.relationship(r)
		}
		for _, operation := range e.GetOperations() {
			s.printf("\n")
			s.headline("  ", operation.GetId(), "", operation.GetRange())
			s.reason(plain, "where", explain.Where(operation.GetPlacement()), operation.GetWhy())
			for _, wait := range operation.GetWaits() {
				s.reason(plain, "after", wait.GetStep(), wait.GetWhy())
			}
		}
	}
}

func (s *Screen) relationship(r *modelv1.ExplainedRelationship) {
	s.printf("\n")
	s.headline("  ", r.GetRequirement(), r.GetType(), r.GetRange())
	reason := r.GetReason()
	switch {
	case r.GetTarget() == "":
		s.reason(caution, "has", "no target", reason.GetSummary())
	case r.GetLate():
		s.reason(good, "chose", r.GetTarget()+" during the run", reason.GetSummary())
	default:
		s.reason(good, "chose", r.GetTarget(), reason.GetSummary())
	}
	for _, node := range r.GetThrough() {
		s.reason(plain, "through", node, "its substitute maps the capability inwards")
	}
	if r.GetMappedFrom() != "" {
		s.reason(plain, "from", r.GetMappedFrom(), "the substitute maps that requirement to this one")
	}
	for _, rejection := range reason.GetRejected() {
		why := rejection.GetClause()
		if rejection.GetActual() != "" {
			why += "; " + rejection.GetActual()
		}
		s.reason(caution, "not", rejection.GetCandidate(), why)
	}
	if reason.GetOthers() > 0 {
		s.printf("    %s\n", s.paint(faint, "... and "+Count(int(reason.GetOthers()), "other candidate")))
	}
}

func (s *Screen) headline(indent, name, kind string, at *modelv1.Range) {
	s.printf("%s%s", indent, s.paint(strong, printable.Line(name)))
	if kind != "" {
		s.printf(" (%s)", printable.Line(kind))
	}
	if at != nil {
		s.printf("  %s", s.paint(faint, s.renderer().Place(at)))
	}
	s.printf("\n")
}

func (s *Screen) reason(t tone, verdict, subject, why string) {
	s.printf("    %s %s: %s\n", s.paint(t, verdict), printable.Line(subject), printable.Line(why))
}
