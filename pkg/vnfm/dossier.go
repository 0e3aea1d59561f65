package vnfm

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/store"
)

const (
	// rowLimit is the largest dossier that is kept in its row.
	rowLimit = 256 << 10
	// keyLength covers the last two groups of a UUID, which have 62 random bits.
	keyLength = 17
)

// place is where a dossier is kept.
type place struct{ project, key string }

// placeOf finds the dossier for the id of an instance or of one of its occurrences.
// These all end alike, which spares an index and the second write that it would take.
func placeOf(project, id string) place {
	return place{project, id[max(0, len(id)-keyLength):]}
}

func (p place) lease() string { return "vnf " + p.project + " " + p.key }

func (p place) newOccurrenceID() string {
	id := uuid.NewString()
	return id[:len(id)-keyLength] + p.key
}

// shelf is a table of dossiers of any size.
type shelf struct {
	store *store.Store
	rows  store.Table[*nfvv1.DossierRow]
}

func newShelf(s *store.Store, kind string) shelf {
	return shelf{s, store.TableOf[*nfvv1.DossierRow](s, kind)}
}

func (s shelf) open(ctx context.Context, row *nfvv1.DossierRow) (*nfvv1.Dossier, error) {
	if row.GetDigest() == "" {
		return row.GetDossier(), nil
	}
	dossier := &nfvv1.Dossier{}
	return dossier, s.store.GetMessage(ctx, row.GetDigest(), dossier)
}

// get returns nil where there is none.
func (s shelf) get(ctx context.Context, at place) (*nfvv1.Dossier, error) {
	row, err := s.rows.Get(ctx, at.project, at.key)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, row)
}

func (s shelf) list(ctx context.Context, project string) ([]*nfvv1.Dossier, error) {
	rows, err := s.rows.List(ctx, project)
	if err != nil {
		return nil, err
	}
	dossiers := make([]*nfvv1.Dossier, len(rows))
	for i, row := range rows {
		if dossiers[i], err = s.open(ctx, row); err != nil {
			return nil, err
		}
	}
	return dossiers, nil
}

// errUnchanged is how a change says that there is nothing to write.
var errUnchanged = errors.New("unchanged")

// change is [store.Table.Change] for a dossier.
func (s shelf) change(ctx context.Context, at place, change func(*nfvv1.Dossier) (*nfvv1.Dossier, error)) error {
	err := s.rows.Change(ctx, at.project, at.key, func(row *nfvv1.DossierRow) (*nfvv1.DossierRow, error) {
		dossier, err := s.open(ctx, row)
		if err == nil {
			dossier, err = change(dossier)
		}
		if err != nil || dossier == nil {
			return nil, err
		}
		row = &nfvv1.DossierRow{Project: at.project, Key: at.key, Busy: busy(dossier)}
		if proto.Size(dossier) <= rowLimit {
			row.Content = &nfvv1.DossierRow_Dossier{Dossier: dossier}
			return row, nil
		}
		sum, err := s.store.PutMessage(ctx, dossier)
		row.Content = &nfvv1.DossierRow_Digest{Digest: sum}
		return row, err
	})
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
}

func (s shelf) remove(ctx context.Context, at place) error {
	return s.rows.Change(ctx, at.project, at.key, func(*nfvv1.DossierRow) (*nfvv1.DossierRow, error) { return nil, nil })
}

// busy says whether a dossier needs a driver.
func busy(d *nfvv1.Dossier) bool {
	return d.GetDeleted() || len(d.GetOutbox()) > 0 || UnderWay(d.GetOccurrence())
}

// enter moves the occurrence to a state, and leaves the news of that in the outbox.
func enter(d *nfvv1.Dossier, state nfvv1.State) {
	o := d.GetOccurrence()
	o.State, o.Entered, o.CancelMode = state, timestamppb.Now(), ""
	// A termination leaves the instance without its account, and an instantiation starts so.
	if u := d.GetUndertaking(); u.GetAfter().GetShape() != nil {
		o.VimConnection = Connection(u.GetAfter())
	} else {
		o.VimConnection = Connection(u.GetBefore())
	}
	if !UnderWay(o) && !failedForNow(o) {
		d.Undertaking = nil
	}
	d.Transitions++
	announce(d, o)
}

// announce adds an event, which is of the instance itself if there is no occurrence.
func announce(d *nfvv1.Dossier, o *nfvv1.Occurrence) {
	d.Outbox = append(d.Outbox, &nfvv1.Event{
		Id: uuid.NewString(), Time: timestamppb.Now(), Deleted: d.GetDeleted(),
		Instance: proto.CloneOf(d.GetInstance()), Occurrence: proto.CloneOf(o),
	})
}
