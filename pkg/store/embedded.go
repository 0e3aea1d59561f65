package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// startTimeout allows for the recovery of a large store on a slow disk.
	startTimeout = 2 * time.Minute
	// mendInterval is how often a server that has failed to write is tried again.
	mendInterval = time.Second
)

// Embedded is a NATS server within this process. It opens no port, and syncs
// each write before it acknowledges it. After a write has failed, JetStream refuses
// all others until it is restarted, so that is done once the disk has room.
type Embedded struct {
	dir     string
	conn    *nats.Conn
	current atomic.Pointer[instance]

	stop    context.CancelFunc
	mending sync.WaitGroup
}

// StartEmbedded starts a server that keeps its data in dir.
func StartEmbedded(dir string) (*Embedded, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	e := &Embedded{dir: dir}
	// Recovery writes too, and skips a stream that it cannot recover.
	if err := roomIn(dir, headroom); err != nil {
		return nil, err
	}
	first, err := startInstance(dir)
	if err != nil {
		return nil, err
	}
	e.current.Store(first)
	if e.conn, err = Connect("", nats.InProcessServer(e)); err != nil {
		first.stop()
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	e.stop = stop
	e.mending.Go(func() { e.mend(ctx) })
	return e, nil
}

// Conn returns the connection to the server.
func (e *Embedded) Conn() *nats.Conn { return e.conn }

// InProcessConn is how the connection reaches the server, and its successors.
func (e *Embedded) InProcessConn() (net.Conn, error) { return e.current.Load().server.InProcessConn() }

// Room says why the server takes no writes, if it does not.
func (e *Embedded) Room() error {
	if err := roomIn(e.dir, headroom); err != nil {
		return err
	}
	return context.Cause(e.current.Load().failed)
}

// Close stops the server and waits until its files are closed.
func (e *Embedded) Close() {
	e.stop()
	e.mending.Wait()
	e.conn.Close()
	e.current.Load().stop()
}

// mend replaces each instance that fails, until ctx ends.
func (e *Embedded) mend(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-e.current.Load().failed.Done():
		case <-ctx.Done():
		}
		select {
		case <-time.After(mendInterval):
			if roomIn(e.dir, headroom) == nil {
				e.restart(ctx)
			}
		case <-ctx.Done():
		}
	}
}

// restart leaves a failed instance in place unless it succeeds.
func (e *Embedded) restart(ctx context.Context) {
	e.current.Load().stop()
	successor, err := startInstance(e.dir)
	if err != nil {
		return
	}
	if err := successor.addLeases(ctx); err != nil {
		successor.stop()
		return
	}
	e.current.Store(successor)
}

// instance is one run of the server, and its logger, which alone is told of failures.
type instance struct {
	server *server.Server
	dir    string
	failed context.Context
	fail   context.CancelCauseFunc
}

func startInstance(dir string) (*instance, error) {
	s, err := server.NewServer(&server.Options{
		DontListen: true, NoSigs: true, JetStream: true, StoreDir: dir, SyncAlways: true,
		// The default is a share of what is free now, and would outlast a full disk.
		JetStreamMaxStore: math.MaxInt64 / 2,
	})
	if err != nil {
		return nil, err
	}
	i := &instance{server: s, dir: dir}
	i.failed, i.fail = context.WithCancelCause(context.Background())
	s.SetLogger(i, false, false)
	s.Start()
	if err := context.Cause(i.failed); err != nil || !s.ReadyForConnections(startTimeout) {
		i.stop()
		return nil, errors.Join(fmt.Errorf("the store in %s did not start", dir), err)
	}
	return i, nil
}

// addLeases makes the streams that no restart recovers, as they are in memory.
func (i *instance) addLeases(ctx context.Context) error {
	conn, err := nats.Connect("", nats.InProcessServer(i.server))
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	_, leasesErr := js.CreateStream(ctx, leasesConfig())
	_, upkeepErr := js.CreateStream(ctx, upkeepConfig())
	return errors.Join(leasesErr, upkeepErr)
}

func (i *instance) stop() {
	i.server.Shutdown()
	i.server.WaitForShutdown()
}

func (i *instance) Fatalf(format string, args ...any) { i.fail(fmt.Errorf(format, args...)) }

func (i *instance) Errorf(format string, args ...any) {
	switch text := fmt.Sprintf(format, args...); {
	case strings.Contains(text, "no space left on device"), strings.Contains(text, "disk quota exceeded"):
		i.fail(FullError{i.dir})
	case strings.Contains(strings.ToLower(text), "critical write error"):
		i.fail(fmt.Errorf("cannot write to %s: %s", i.dir, text))
	}
}

func (*instance) Noticef(string, ...any) {}
func (*instance) Warnf(string, ...any)   {}
func (*instance) Debugf(string, ...any)  {}
func (*instance) Tracef(string, ...any)  {}
