package vnfm

import (
	"context"
	"errors"
	"time"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// pause is the time between tries of anything that may yet work.
const pause = time.Second

// supervise reads each write of a dossier once, and attends to those that are busy.
func (m *Manager) supervise(ctx context.Context) {
	signals, stop, err := m.store.Notify(m.dossiers.rows.Subjects())
	if err != nil {
		m.log.Error("cannot follow VNF instances", "error", err)
		return
	}
	defer stop()
	attended, idle := map[place]chan struct{}{}, make(chan place)
	attend := func(at place, written chan struct{}) {
		attended[at] = written
		m.running.Go(func() {
			m.attend(ctx, at, written)
			select {
			case idle <- at:
			case <-ctx.Done():
			}
		})
	}
	for position := uint64(0); ; {
		position, err = m.dossiers.rows.Since(ctx, position, func(row *nfvv1.DossierRow) {
			at := place{row.GetProject(), row.GetKey()}
			if written := attended[at]; written == nil && row.GetBusy() {
				attend(at, make(chan struct{}, 1))
			} else if written != nil && len(written) == 0 {
				written <- struct{}{}
			}
		})
		if err != nil && ctx.Err() == nil {
			m.log.Warn("cannot read VNF instances", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-signals:
		case at := <-idle:
			written := attended[at]
			delete(attended, at)
			if len(written) > 0 { // after it was last read
				attend(at, written)
			}
		}
	}
}

// attend drives a dossier, or stands by while another replica does, until it is not busy.
func (m *Manager) attend(ctx context.Context, at place, written <-chan struct{}) {
	for ctx.Err() == nil {
		select {
		case <-written:
		default:
		}
		row, err := m.dossiers.rows.Get(ctx, at.project, at.key)
		if err == nil && !row.GetBusy() {
			return
		}
		if err == nil {
			err = m.store.Exclusively(ctx, at.lease(), driver{m, at, written}.drive)
		}
		if err == nil {
			continue
		}
		if !errors.Is(err, store.ErrConflict) && ctx.Err() == nil {
			m.log.Warn("cannot drive a VNF instance for now", "project", at.project, "instance", "*"+at.key, "error", err)
		}
		select {
		case <-ctx.Done():
		case <-written:
		case <-time.After(pause):
		}
	}
}
