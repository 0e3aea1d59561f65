package retention

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/store"
)

const (
	// interval is the time between passes, whichever replica or command makes them.
	interval = time.Hour
	// settling lets a short command end before it has shared the machine with a pass.
	settling = 2 * time.Second
	// checkInterval is how often a replica looks whether a pass is due.
	checkInterval = 10 * time.Minute
	// neglect is how long commands may all be too short for a pass.
	neglect = 7 * 24 * time.Hour
)

// The row of the last pass.
const rowProject, rowName = "*", "last"

// Collector applies a policy to a store. Every replica may have one.
type Collector struct {
	store  *store.Store
	policy Policy
}

// New returns a collector that does nothing until it is asked.
func New(s *store.Store, policy Policy) *Collector {
	return &Collector{s, policy.withDefaults()}
}

// Start makes each pass that falls due, until stop is called. A pass can be broken off anywhere.
func (c *Collector) Start(log *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for wait := settling; ; wait = checkInterval {
			if !pause.For(ctx, wait) {
				return
			}
			if err := c.Collect(ctx, time.Now()); err != nil && ctx.Err() == nil {
				log.Warn("cannot delete old history and unused files", "error", err)
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// CatchUp makes a pass if none has been finished for a week.
func (c *Collector) CatchUp(ctx context.Context) error { return c.passAfter(ctx, time.Now(), neglect) }

// Collect makes a pass, unless one was finished within the hour before now.
func (c *Collector) Collect(ctx context.Context, now time.Time) error {
	return c.passAfter(ctx, now, interval)
}

func (c *Collector) passAfter(ctx context.Context, now time.Time, gap time.Duration) error {
	due := func(ctx context.Context) (bool, error) {
		row, err := c.store.Collections().Get(ctx, rowProject, rowName)
		return err == nil && now.Sub(row.GetFinished().AsTime()).Abs() >= gap, err
	}
	if isDue, err := due(ctx); !isDue {
		return err
	}
	return c.store.Alone(ctx, func(ctx context.Context) error {
		// The wait may have been for another replica's pass.
		if isDue, err := due(ctx); !isDue {
			return err
		}
		return c.pass(ctx, now)
	})
}

func (c *Collector) pass(ctx context.Context, now time.Time) error {
	began := time.Now()
	logs, err := c.store.Logs(ctx)
	if err != nil {
		return err
	}
	for _, log := range logs {
		if err := log.Trim(ctx, func(record, last *storev1.Record) bool { return c.policy.spent(now, record, last) }); err != nil {
			return err
		}
	}
	if err := c.store.CollectBlobs(ctx, now.Add(time.Since(began)), c.policy.Unused); err != nil {
		return err
	}
	return c.store.Collections().Change(ctx, rowProject, rowName, func(*storev1.Collection) (*storev1.Collection, error) {
		return &storev1.Collection{Finished: timestamppb.New(now.Add(time.Since(began)))}, nil
	})
}
