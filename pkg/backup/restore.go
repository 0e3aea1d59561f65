package backup

import (
	"context"
	"io"
	"log/slog"
	"math"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/engine"
	backupv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/owner"
	"github.com/tutti-tosca/tutti/pkg/seal"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// Backup is a file that is known to be whole.
type Backup struct {
	// Taken is when it was begun.
	Taken time.Time

	file io.ReaderAt
	key  *seal.Key
}

// Open reads all of a file, so that a bad one is refused before anything is made from it.
func Open(file io.ReaderAt, key *seal.Key) (*Backup, error) {
	b := &Backup{file: file, key: key}
	return b, b.each(func(frame *backupv1.Frame) error {
		if taken := frame.GetTaken(); taken != nil {
			b.Taken = taken.AsTime()
		}
		return nil
	})
}

func (b *Backup) each(visit func(*backupv1.Frame) error) error {
	r, err := newReader(io.NewSectionReader(b.file, 0, math.MaxInt64), b.key)
	if err != nil {
		return err
	}
	return r.each(visit)
}

// Target is where a backup is restored.
type Target struct {
	NATS *nats.Conn
	// Copies is as for [store.WithCopies].
	Copies int
	// Accepted, unless nil, is called once the target is known to have no store.
	Accepted func() error
}

// Restore makes a store where there is none, and returns its deployments. It
// interrupts every run that was under way: that may have got further since, so
// only its user can say whether it is to go on.
func (b *Backup) Restore(ctx context.Context, target Target) (deployments []*modelv1.Summary, err error) {
	err = store.Restore(ctx, target.NATS, b.key, func(ctx context.Context, r *store.Restoration) error {
		if target.Accepted != nil {
			if err := target.Accepted(); err != nil {
				return err
			}
		}
		err := b.each(func(frame *backupv1.Frame) error {
			if frame.GetTaken() != nil {
				return nil
			}
			return r.Add(ctx, frame)
		})
		if err == nil {
			deployments, err = interruptRuns(ctx, r.Store, target.NATS)
		}
		return err
	}, store.WithCopies(target.Copies))
	return deployments, err
}

func interruptRuns(ctx context.Context, s *store.Store, conn *nats.Conn) ([]*modelv1.Summary, error) {
	names, err := s.Deployments(ctx)
	if err != nil {
		return nil, err
	}
	// A run that is halted binds nothing, and begins no errand.
	replica := owner.NewReplica(s, conn, nil, slog.New(slog.DiscardHandler))
	defer replica.Close()
	var deployments []*modelv1.Summary
	for _, name := range names {
		summary, err := s.Summary(ctx, name)
		if err != nil {
			return nil, err
		}
		// One that was halted already needs its place in the active set, while it has scripts running.
		if summary.GetState() == modelv1.RunState_RUN_STATE_RUNNING || summary.GetRunning() > 0 || summary.GetErrands() > 0 {
			reply, err := replica.Submit(ctx, name, &enginev1.Input{Kind: &enginev1.Input_Halt{Halt: enginev1.Halt_HALT_INTERRUPT}})
			if err != nil {
				return nil, err
			}
			summary = reply.GetSummary()
		}
		if !engine.Removed(summary) {
			deployments = append(deployments, summary)
		}
	}
	return deployments, nil
}
