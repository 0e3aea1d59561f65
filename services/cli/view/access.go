package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/access"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
)

const everyProject = "(all)"

// Tokens prints a line for each API token.
func (s *Screen) Tokens(tokens []*accessv1.Token) {
	rows := [][]cell{heading("ID", "NAME", "ROLE", "PROJECT", "MADE BY", "STATE")}
	for _, t := range tokens {
		state := cell{good, "valid"}
		switch {
		case t.GetRevoked() != nil:
			state = cell{faint, "revoked " + moment(t.GetRevoked())}
		case access.Ended(t, time.Now()) != nil:
			state = cell{faint, "expired " + moment(t.GetExpires())}
		case t.GetExpires() != nil:
			state = cell{good, "valid until " + moment(t.GetExpires())}
		}
		rows = append(rows, []cell{
			{plain, t.GetId()},
			{plain, t.GetName()},
			{plain, access.RoleName(t.GetRole())},
			{plain, cmp.Or(t.GetProject(), everyProject)},
			{plain, cmp.Or(t.GetCreator(), "-")},
			state,
		})
	}
	s.table(rows)
}

// Audit prints a line for each entry of the record.
func (s *Screen) Audit(entries []*accessv1.AuditEntry) {
	rows := [][]cell{heading("TIME", "WHO", "FROM", "PROJECT", "ACTION", "OUTCOME")}
	for _, e := range entries {
		action := []string{e.GetAction()}
		for _, name := range slices.Sorted(maps.Keys(e.GetDetails())) {
			action = append(action, name+"="+e.GetDetails()[name])
		}
		outcome := cell{plain, strings.ToLower(strings.TrimPrefix(e.GetOutcome().String(), "OUTCOME_"))}
		if e.GetCode() != "" {
			outcome = cell{bad, outcome.text + " (" + e.GetCode() + ")"}
		}
		rows = append(rows, []cell{
			{plain, moment(e.GetTime())},
			{plain, e.GetCallerName() + " (" + e.GetCaller() + ")"},
			{plain, cmp.Or(e.GetAddress(), "-")},
			{plain, cmp.Or(e.GetProject(), everyProject)},
			{plain, strings.Join(action, " ")},
			outcome,
		})
	}
	s.table(rows)
}
