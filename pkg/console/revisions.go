package console

import (
	"cmp"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/export"
	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

const (
	maxDifferences   = 10
	maxListedChanges = 500
)

// revisionsPage is a deployment's history, the latest revision first.
type revisionsPage struct {
	Revisions []revisionRow
	// Chosen are those whose differences are shown.
	Chosen []revisionRow
}

type revisionRow struct {
	Number                uint32
	Time                  *timestamppb.Timestamp
	Reason, Author, State string
	Chosen                bool
	// Known says whether the difference that it made was kept.
	Known   bool
	Counts  []changeCount
	Changes excerpt[changeRow]
	Others  excerpt[causeRow]
}

type changeCount struct {
	Kind  string
	Count int
}

type changeRow struct {
	ID, Kind     string
	Relationship bool
	Causes       []causeRow
}

type causeRow struct{ Subject, Before, After, Effect string }

func loadRevisions(v *visit) (any, error) {
	chosen, err := chosenRevisions(v.FormValue("from"), v.FormValue("to"), max(v.Status.GetSummary().GetRevision(), 1))
	if err != nil {
		return nil, err
	}
	history, err := v.Change.History(v.Context(), &changev1.HistoryRequest{Name: v.Name, DifferencesOf: chosen})
	return revisionsOf(history.GetRevisions(), chosen), err
}

// chosenRevisions returns those after from, up to to. By default, to is the latest and from the one before it.
func chosenRevisions(from, to string, latest uint32) ([]uint32, error) {
	last, toErr := strconv.ParseUint(cmp.Or(to, strconv.Itoa(int(latest))), 10, 32)
	first, fromErr := strconv.ParseUint(cmp.Or(from, strconv.Itoa(int(last)-1)), 10, 32)
	switch {
	case toErr != nil || fromErr != nil || first >= last || last > uint64(latest):
		return nil, fault.Newf(fault.ErrInvalid, "choose a revision up to %d, and an earlier one to compare it with", latest)
	case last-first > maxDifferences:
		return nil, fault.Newf(fault.ErrInvalid, "choose revisions that are at most %d apart", maxDifferences)
	}
	var numbers []uint32
	for number := first + 1; number <= last; number++ {
		numbers = append(numbers, uint32(number))
	}
	return numbers, nil
}

func revisionsOf(history []*changev1.HistoryEntry, chosen []uint32) (page revisionsPage) {
	for _, entry := range slices.Backward(history) {
		row := revisionRow{
			Number: entry.GetRevision(), Time: entry.GetTime(), Reason: printable.Line(entry.GetReason()),
			Author: printable.Line(entry.GetAuthor()), Chosen: slices.Contains(chosen, entry.GetRevision()), Known: entry.GetDifference() != nil,
		}
		if entry.GetState() != modelv1.RunState_RUN_STATE_UNSPECIFIED {
			row.State = export.Name(entry.GetState())
		}
		page.Revisions = append(page.Revisions, row)
		if row.Chosen {
			row.describe(entry.GetDifference())
			page.Chosen = append(page.Chosen, row)
		}
	}
	return page
}

// describe puts the gravest changes first, where no bound hides them.
func (r *revisionRow) describe(difference *modelv1.Difference) {
	var rows []changeRow
	for _, kind := range []modelv1.ChangeKind{
		modelv1.ChangeKind_CHANGE_KIND_REMOVED, modelv1.ChangeKind_CHANGE_KIND_REPLACED, modelv1.ChangeKind_CHANGE_KIND_CHANGED,
		modelv1.ChangeKind_CHANGE_KIND_FINISHED, modelv1.ChangeKind_CHANGE_KIND_ADDED,
	} {
		ofKind := slices.Concat(changeRows(difference.GetNodes(), kind, false), changeRows(difference.GetRelationships(), kind, true))
		if len(ofKind) > 0 {
			rows, r.Counts = append(rows, ofKind...), append(r.Counts, changeCount{export.Name(kind), len(ofKind)})
		}
	}
	r.Changes = excerpt[changeRow]{Shown: rows[:min(len(rows), maxListedChanges)], Total: len(rows)}
	r.Others = excerptOf(difference.GetOthers(), maxListedChanges, causeRowOf)
}

func changeRows(changes []*modelv1.Change, kind modelv1.ChangeKind, relationships bool) (rows []changeRow) {
	for _, change := range changes {
		if change.GetKind() != kind {
			continue
		}
		row := changeRow{ID: printable.Line(change.GetId()), Kind: export.Name(kind), Relationship: relationships}
		for _, cause := range change.GetCauses() {
			row.Causes = append(row.Causes, causeRowOf(cause))
		}
		rows = append(rows, row)
	}
	return rows
}

// causeRowOf has no secret to mask: a Difference holds none.
func causeRowOf(cause *modelv1.Cause) causeRow {
	return causeRow{
		Subject: printable.Line(cause.GetSubject()), Before: printable.Line(cause.GetBefore()),
		After: printable.Line(cause.GetAfter()), Effect: printable.Line(cause.GetEffect()),
	}
}
