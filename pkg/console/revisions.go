package console

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const maxListedChanges = 500

// revisionsPage is a deployment's history, and one difference.
type revisionsPage struct {
	// Revisions has the latest first.
	Revisions []*changev1.HistoryEntry
	// To is compared with From or, if that is zero, with what stood before it.
	To   *changev1.HistoryEntry
	From uint32

	Counts  []changeCount
	Changes excerpt[changeRow]
	Others  excerpt[*modelv1.Cause]
}

type changeCount struct {
	Kind  modelv1.ChangeKind
	Count int
	// Of is "node" or "relationship".
	Of string
}

type changeRow struct {
	*modelv1.Change
	Relationship bool
}

func loadRevisions(v *visit) (any, error) {
	status, err := v.status()
	if err != nil {
		return nil, err
	}
	from, fromErr := strconv.ParseUint(cmp.Or(v.FormValue("from"), "0"), 10, 32)
	to, toErr := strconv.ParseUint(cmp.Or(v.FormValue("to"), "0"), 10, 32)
	if fromErr != nil || toErr != nil {
		return nil, fault.Newf(fault.ErrInvalid, "a revision is named by its number")
	}
	chosen := cmp.Or(uint32(to), status.GetSummary().GetRevision(), 1)
	history, err := v.Change.History(v.Context(), &changev1.HistoryRequest{Name: v.Name, DifferencesOf: []uint32{chosen}, ComparedWith: uint32(from)})
	if err != nil {
		return nil, err
	}
	return newRevisionsPage(history.GetRevisions(), uint32(from), chosen)
}

func newRevisionsPage(history []*changev1.HistoryEntry, from, to uint32) (*revisionsPage, error) {
	at := slices.IndexFunc(history, func(entry *changev1.HistoryEntry) bool { return entry.GetRevision() == to })
	if at < 0 {
		return nil, fault.Newf(fault.ErrNotFound, "revision %d is not among those that are kept", to)
	}
	p := &revisionsPage{Revisions: slices.Clone(history), To: history[at], From: from}
	slices.Reverse(p.Revisions)
	difference := p.To.GetDifference()
	var rows []changeRow
	// The gravest come first, where no bound hides them.
	for _, kind := range []modelv1.ChangeKind{
		modelv1.ChangeKind_CHANGE_KIND_REMOVED, modelv1.ChangeKind_CHANGE_KIND_REPLACED, modelv1.ChangeKind_CHANGE_KIND_CHANGED,
		modelv1.ChangeKind_CHANGE_KIND_FINISHED, modelv1.ChangeKind_CHANGE_KIND_ADDED,
	} {
		nodes, relationships := changeRows(difference.GetNodes(), kind, false), changeRows(difference.GetRelationships(), kind, true)
		rows = slices.Concat(rows, nodes, relationships)
		p.Counts = append(p.Counts, changeCount{kind, len(nodes), "node"}, changeCount{kind, len(relationships), "relationship"})
	}
	p.Counts = slices.DeleteFunc(p.Counts, func(c changeCount) bool { return c.Count == 0 })
	p.Changes, p.Others = excerptOf(rows, maxListedChanges), excerptOf(difference.GetOthers(), maxListedChanges)
	return p, nil
}

func changeRows(changes []*modelv1.Change, kind modelv1.ChangeKind, relationships bool) (rows []changeRow) {
	for _, change := range changes {
		if change.GetKind() == kind {
			rows = append(rows, changeRow{change, relationships})
		}
	}
	return rows
}
