package rpc

import (
	"net"
	"sync"
)

// Gate is a listener that can send its clients away. A client keeps to a
// connection that works, whatever its calls return, so only that makes it try
// another replica.
type Gate struct {
	net.Listener

	mu    sync.Mutex
	shut  bool
	conns map[*gatedConn]bool
}

// NewGate returns a gate that is open.
func NewGate(listener net.Listener) *Gate {
	return &Gate{Listener: listener, conns: map[*gatedConn]bool{}}
}

// Admit opens the gate, or shuts it and closes every connection.
func (g *Gate) Admit(open bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.shut = !open; g.shut {
		for conn := range g.conns {
			conn.Conn.Close()
		}
	}
}

// Accept drops those who come while the gate is shut.
func (g *Gate) Accept() (net.Conn, error) {
	for {
		conn, err := g.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if gated := (&gatedConn{conn, g}); g.enter(gated) {
			return gated, nil
		}
		conn.Close()
	}
}

func (g *Gate) enter(conn *gatedConn) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.shut {
		g.conns[conn] = true
	}
	return !g.shut
}

type gatedConn struct {
	net.Conn
	gate *Gate
}

func (c *gatedConn) Close() error {
	c.gate.mu.Lock()
	delete(c.gate.conns, c)
	c.gate.mu.Unlock()
	return c.Conn.Close()
}
