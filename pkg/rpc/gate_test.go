package rpc

import (
	"io"
	"net"
	"testing"
)

func TestShutGateSendsClientsAway(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	gate := NewGate(listener)
	defer gate.Close()
	go func() {
		for conn, err := gate.Accept(); err == nil; conn, err = gate.Accept() {
			go func() { _, _ = io.Copy(conn, conn) }()
		}
	}()
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", gate.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	served := func(conn net.Conn) bool {
		_, _ = conn.Write([]byte{1})
		_, err := conn.Read(make([]byte, 1))
		return err == nil
	}
	early := dial()
	if !served(early) {
		t.Fatal("an open gate let nobody in")
	}
	if gate.Admit(false); served(early) || served(dial()) {
		t.Error("a shut gate kept a client, or let one in")
	}
	if gate.Admit(true); !served(dial()) {
		t.Error("the gate did not open again")
	}
}
