package store

import (
	"context"
	"net"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
)

// line leads to an embedded server. While it is cut, a dial hangs, as when packets are dropped.
type line struct {
	server *Embedded
	open   sync.Mutex
	conn   net.Conn
}

func (l *line) InProcessConn() (_ net.Conn, err error) {
	l.open.Lock()
	defer l.open.Unlock()
	l.conn, err = l.server.InProcessConn()
	return l.conn, err
}

func (l *line) cut() (mend func()) {
	l.open.Lock()
	l.conn.Close()
	return l.open.Unlock
}

// remote opens the same store over a line of its own.
func (f fixture) remote(t *testing.T) (*Store, *line) {
	t.Helper()
	l := &line{server: f.server}
	conn, err := Connect("", nats.InProcessServer(l))
	must(t, err)
	t.Cleanup(conn.Close)
	s, err := Open(t.Context(), conn, filepath.Join(f.dir, "key"))
	must(t, err)
	return s, l
}

func TestUpkeepOutlastsAnOutageThatEndsADeploymentsLease(t *testing.T) {
	t.Parallel()
	rival := start(t, t.TempDir())
	s, line := rival.remote(t)
	must(t, s.Alone(t.Context(), func(ctx context.Context) error {
		defer line.cut()()
		// The second of these is granted only once the first has run out.
		for granted := 0; granted < 2; time.Sleep(10 * time.Millisecond) {
			if _, err := rival.Acquire(t.Context(), shop); err == nil {
				granted++
			}
		}
		oneTry, cancel := context.WithCancel(t.Context())
		cancel()
		if rival.Alone(oneTry, func(context.Context) error { return nil }) == nil {
			t.Error("another replica got its turn")
		}
		return ctx.Err()
	}))
}

func TestLossOfTouchIsToldWhileADialHangs(t *testing.T) {
	t.Parallel()
	s, line := start(t, t.TempDir()).remote(t)
	told := make(chan bool, 1)
	mend := line.cut()
	go s.KeepInTouch(t.Context(), func(inTouch bool) { told <- inTouch })
	select {
	case <-told:
	case <-time.After(time.Minute):
		t.Error("the loss was not told")
	}
	if mend(); !t.Failed() && !<-told {
		t.Error("the loss was told twice")
	}
}
