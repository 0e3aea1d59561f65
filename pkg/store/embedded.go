package store

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// startTimeout allows for the recovery of a large store on a slow disk.
const startTimeout = 2 * time.Minute

// Embedded is a NATS server within this process. It opens no port, and syncs
// each write before it acknowledges it.
type Embedded struct {
	server *server.Server
	conn   *nats.Conn
}

// StartEmbedded starts a server that keeps its data in dir.
func StartEmbedded(dir string) (*Embedded, error) {
	s, err := server.NewServer(&server.Options{
		DontListen: true, NoSigs: true, JetStream: true, StoreDir: dir, SyncAlways: true,
	})
	if err != nil {
		return nil, err
	}
	failure := &startFailure{}
	s.SetLogger(failure, false, false)
	s.Start()
	if err := failure.get(); err != nil || !s.ReadyForConnections(startTimeout) {
		s.Shutdown()
		return nil, errors.Join(fmt.Errorf("the store in %s did not start", dir), err)
	}
	conn, err := Connect("", nats.InProcessServer(s))
	if err != nil {
		s.Shutdown()
		return nil, err
	}
	return &Embedded{s, conn}, nil
}

// Conn returns the connection to the server.
func (e *Embedded) Conn() *nats.Conn { return e.conn }

// Close stops the server and waits until its files are closed.
func (e *Embedded) Close() {
	e.conn.Close()
	e.server.Shutdown()
	e.server.WaitForShutdown()
}

// startFailure keeps the reason that the server gives up with, which it tells
// only to its logger.
type startFailure struct {
	mu  sync.Mutex
	err error
}

func (f *startFailure) get() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

func (f *startFailure) Fatalf(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.err = fmt.Errorf(format, args...)
}

func (*startFailure) Noticef(string, ...any) {}
func (*startFailure) Warnf(string, ...any)   {}
func (*startFailure) Errorf(string, ...any)  {}
func (*startFailure) Debugf(string, ...any)  {}
func (*startFailure) Tracef(string, ...any)  {}
