// Package ledger keeps each project's inventory in the store, as one fenced log.
// A replica caches the state, catches up with the log on each use, and decides
// again whenever another replica has written first.
package ledger

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// minSnapshotGap is the fewest records between two snapshots.
const minSnapshotGap = 64

// Ledger is safe for concurrent use.
type Ledger struct {
	store *store.Store

	mu    sync.Mutex
	books map[string]*book
}

// book is one project's inventory, as of a position in its log.
type book struct {
	sync.Mutex
	log           *store.Log
	state         *inventory.State // nil until it is loaded
	sinceSnapshot int
}

// Rule decides on a change to an inventory, or returns nil. It may be called
// more than once, and must neither change the state nor keep it.
type Rule func(*inventory.State) (*inventoryv1.Change, error)

// New returns a ledger that has read nothing yet.
func New(s *store.Store) *Ledger { return &Ledger{store: s, books: map[string]*book{}} }

// Snapshot returns a project's inventory as a deployment sees it: without what it
// holds or offers itself, which its own model accounts for. The uid may be empty.
func (l *Ledger) Snapshot(ctx context.Context, project, uid string) (snapshot *inventoryv1.Inventory, err error) {
	if err := l.Read(ctx, project, func(s *inventory.State) { snapshot = s.Snapshot() }); err != nil {
		return nil, err
	}
	snapshot.Holders = slices.DeleteFunc(snapshot.Holders, func(h *inventoryv1.Holder) bool { return h.GetUid() == uid })
	snapshot.Resources = slices.DeleteFunc(snapshot.Resources, func(r *inventoryv1.Resource) bool { return uid != "" && r.GetProvider() == uid })
	return snapshot, nil
}

// Reserve has a deployment hold all that its model takes, all or nothing, and is safe to repeat.
// It returns inventory.ErrTaken if the holdings no longer fit.
func (l *Ledger) Reserve(ctx context.Context, name address.Deployment, uid string, holdings []*inventoryv1.Holding) error {
	return l.Commit(ctx, name.Project, func(s *inventory.State) (*inventoryv1.Change, error) {
		return s.Reserve(time.Now(), uid, name.Name, holdings)
	})
}

// ReserveModel reserves all that a model takes, and the hosts that back its Compute
// nodes. A model that neither takes nor offers anything stays unknown to the inventory.
func (l *Ledger) ReserveModel(ctx context.Context, name address.Deployment, uid string, model *modelv1.Model, options *modelv1.PlanOptions) error {
	holdings := inventory.Taken(model, options.GetTenancies())
	if len(holdings) == 0 && !inventory.Offers(model) {
		return nil
	}
	return l.Reserve(ctx, name, uid, holdings)
}

// Release frees all that a deployment holds, and is safe to repeat.
func (l *Ledger) Release(ctx context.Context, project, uid string) error {
	return l.Commit(ctx, project, func(s *inventory.State) (*inventoryv1.Change, error) { return s.Release(uid), nil })
}

// Reclaim frees the old reservations of deployments that never began.
func (l *Ledger) Reclaim(ctx context.Context, project string, now time.Time) error {
	var overdue []*inventoryv1.Holder
	if err := l.Read(ctx, project, func(s *inventory.State) { overdue = s.Overdue(now) }); err != nil {
		return err
	}
	for _, holder := range overdue {
		summary, err := l.store.Summary(ctx, address.Deployment{Project: project, Name: holder.GetName()})
		if err != nil {
			return err
		}
		begun := summary.GetUid() == holder.GetUid() && !engine.Removed(summary)
		err = l.Commit(ctx, project, func(s *inventory.State) (*inventoryv1.Change, error) {
			return s.Settle(now, holder.GetUid(), begun), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Read shows look the current state, which it must not keep.
func (l *Ledger) Read(ctx context.Context, project string, look func(*inventory.State)) error {
	return l.Commit(ctx, project, func(s *inventory.State) (*inventoryv1.Change, error) {
		look(s)
		return nil, nil
	})
}

// Commit stores what a rule decides on the current state.
func (l *Ledger) Commit(ctx context.Context, project string, rule Rule) error {
	// A rule that changes nothing has no append to show that its state was out of date.
	if err := l.store.Sync(ctx); err != nil {
		return err
	}
	b := l.book(project)
	b.Lock()
	defer b.Unlock()
	for {
		if err := b.catchUp(ctx); err != nil {
			return err
		}
		change, err := rule(b.state)
		if change == nil || err != nil {
			return err
		}
		if err := b.append(ctx, change); !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

func (l *Ledger) book(project string) *book {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.books[project] == nil {
		l.books[project] = &book{log: l.store.InventoryLog(project)}
	}
	return l.books[project]
}

// catchUp starts afresh if retention has deleted what follows the position.
func (b *book) catchUp(ctx context.Context) error {
	err := b.readOn(ctx)
	if errors.Is(err, store.ErrGap) {
		b.state = nil
		return b.readOn(ctx)
	}
	return err
}

func (b *book) readOn(ctx context.Context) error {
	for {
		read := b.log.Next
		if b.state == nil {
			read = b.log.Latest
		}
		entry, err := read(ctx)
		switch {
		case err != nil:
			return err
		case entry != nil:
			b.pass(entry.Body)
		case b.state == nil:
			b.state = inventory.Restore(nil)
		default:
			return nil
		}
	}
}

func (b *book) pass(body *storev1.Body) {
	if snapshot := body.GetInventory(); snapshot != nil || b.state == nil {
		b.state, b.sinceSnapshot = inventory.Restore(snapshot), 0
	}
	b.state.Apply(body.GetChange())
	b.sinceSnapshot++
}

func (b *book) append(ctx context.Context, change *inventoryv1.Change) error {
	body := &storev1.Body{Change: change}
	// A snapshot costs as much as the inventory is large, so a large one takes
	// them as much less often.
	if b.sinceSnapshot >= max(minSnapshotGap, b.state.Size()/4) {
		body.Inventory = b.state.Snapshot()
	}
	if err := b.log.Append(ctx, store.Entry{Time: time.Now(), Body: body}, nil); err != nil {
		return err
	}
	b.pass(body)
	return nil
}
