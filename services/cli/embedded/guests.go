package embedded

import (
	"net"
	"sync"
)

// guests is a listener that knows when its last connection has closed.
type guests struct {
	net.Listener

	mu      sync.Mutex
	present int
	leaving bool
	// gone is closed once the host is leaving and no guest is present. Nobody is
	// let in after that.
	gone chan struct{}
}

func newGuests(listener net.Listener) *guests {
	return &guests{Listener: listener, gone: make(chan struct{})}
}

func (g *guests) Accept() (net.Conn, error) {
	for {
		conn, err := g.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if g.admit() {
			return &guest{Conn: conn, depart: sync.OnceFunc(g.depart)}, nil
		}
		conn.Close()
	}
}

func (g *guests) admit() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.leaving && g.present == 0 {
		return false
	}
	g.present++
	return true
}

func (g *guests) depart() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.present--; g.leaving && g.present == 0 {
		close(g.gone)
	}
}

// leave returns a channel that is closed when no guest is left.
func (g *guests) leave() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.leaving && g.present == 0 {
		close(g.gone)
	}
	g.leaving = true
	return g.gone
}

// stay undoes a leave whose channel has been closed.
func (g *guests) stay() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.leaving, g.gone = false, make(chan struct{})
}

type guest struct {
	net.Conn
	depart func()
}

func (g *guest) Close() error {
	defer g.depart()
	return g.Conn.Close()
}
