package vnfm

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

const (
	// keptOccurrences is how many a project keeps, besides the latest of each instance.
	keptOccurrences = 1000
	// trimEvery spreads the cost of listing the archive over that many additions.
	trimEvery = 100
)

// Occurrence returns an occurrence.
func (m *Manager) Occurrence(ctx context.Context, project, id string) (*nfvv1.Occurrence, error) {
	d, err := m.dossiers.get(ctx, placeOf(project, id))
	// Any other id could be too long for a subject.
	if err == nil && d.GetOccurrence().GetId() != id && uuid.Validate(id) == nil {
		d, err = m.archive.get(ctx, place{project, id})
	}
	if err != nil {
		return nil, err
	}
	if d.GetOccurrence() == nil || d.GetOccurrence().GetId() != id {
		return nil, fault.Newf(fault.ErrNotFound, "there is no operation occurrence %.100q", id)
	}
	return d.GetOccurrence(), nil
}

// Occurrences lists a project's occurrences, oldest first.
func (m *Manager) Occurrences(ctx context.Context, project string) ([]*nfvv1.Occurrence, error) {
	// In this order, one that is archived meanwhile is met twice rather than never.
	latest, err := m.dossiers.list(ctx, project)
	if err != nil {
		return nil, err
	}
	earlier, err := m.archive.list(ctx, project)
	var all []*nfvv1.Occurrence
	for _, d := range slices.Concat(earlier, latest) {
		if d.GetOccurrence() != nil {
			all = append(all, d.GetOccurrence())
		}
	}
	slices.SortStableFunc(all, func(a, b *nfvv1.Occurrence) int {
		return cmp.Or(a.GetStarted().AsTime().Compare(b.GetStarted().AsTime()), cmp.Compare(a.GetId(), b.GetId()))
	})
	return slices.CompactFunc(all, func(a, b *nfvv1.Occurrence) bool { return a.GetId() == b.GetId() }), err
}

// retire moves an occurrence that is over from its dossier to the archive. It can
// no longer change, so the copy does no harm if the dossier is then not written.
func (m *Manager) retire(ctx context.Context, d *nfvv1.Dossier) error {
	o := d.GetOccurrence()
	if o == nil {
		return nil
	}
	d.Occurrence = nil
	if m.archived.Add(1)%trimEvery == 1 {
		if err := m.trim(ctx, o.GetProject(), keptOccurrences); err != nil {
			return err
		}
	}
	return m.archive.change(ctx, place{o.GetProject(), o.GetId()}, func(*nfvv1.Dossier) (*nfvv1.Dossier, error) {
		return &nfvv1.Dossier{Occurrence: o}, nil
	})
}

// trim removes all but the newest from a project's archive.
func (m *Manager) trim(ctx context.Context, project string, keep int) error {
	rows, err := m.archive.rows.List(ctx, project)
	if err != nil {
		return err
	}
	for _, row := range rows[:max(0, len(rows)-keep)] {
		if err := m.archive.remove(ctx, place{project, row.GetKey()}); err != nil {
			return err
		}
	}
	return nil
}
