package keeper

import (
	"bufio"
	"net"
	"sync"

	keeperv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/keeper/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

// link is one connection to one keeper.
type link struct {
	conn net.Conn
	key  *seal.Key

	mu        sync.Mutex
	processes map[string]*Process // nil once the connection has ended
}

// send needs no lock: a net.Conn does not interleave writes.
func (l *link) send(request *keeperv1.Request) error { return send(l.conn, request) }

func (l *link) alive() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.processes != nil
}

// track returns a process that gets the record's events. If the connection has
// ended it gets none, but then no request can be sent either.
func (l *link) track(record string) *Process {
	l.mu.Lock()
	defer l.mu.Unlock()
	process := newProcess(record, l)
	if l.processes != nil {
		l.processes[record] = process
	}
	return process
}

func (l *link) find(record string) *Process {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.processes[record]
}

func (l *link) forget(record string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.processes, record)
}

func (l *link) listen(reader *bufio.Reader) {
	for {
		var event keeperv1.Event
		if receive(reader, &event) != nil {
			break
		}
		switch process := l.find(event.GetRecord()); {
		case process == nil:
		case event.GetExit() != nil:
			process.finish(event.GetExit())
		default:
			nudge(process.printed)
		}
	}
	l.conn.Close()
	l.mu.Lock()
	defer l.mu.Unlock()
	for record, process := range l.processes {
		process.finish(readExit(l.key, record))
	}
	l.processes = nil
}
