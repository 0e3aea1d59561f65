package relay

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"
)

const (
	// acceptPause lets a shortage of file descriptors pass.
	acceptPause = 50 * time.Millisecond
	maxDatagram = 64 << 10
	// flowIdle is how long a UDP caller is remembered after the last datagram either way.
	flowIdle = time.Minute
	// Datagrams past these are dropped, as a network would.
	maxFlows, maxQueued = 1024, 64
)

func relayStreams(port *net.TCPListener, dial dialer) {
	for {
		caller, err := port.AcceptTCP()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptPause)
		default:
			go relayStream(caller, dial)
		}
	}
}

func relayStream(caller *net.TCPConn, dial dialer) {
	defer caller.Close()
	target, err := dial(addressOf(caller.RemoteAddr()).Addr())
	if err != nil {
		_ = caller.SetLinger(0) // a reset tells it from an empty answer
		return
	}
	defer target.Close()
	var directions sync.WaitGroup
	directions.Go(func() { pour(target, caller) })
	pour(caller, target)
	directions.Wait()
}

// pour copies one direction, and leaves the other open if this one ends well.
func pour(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if stream, ok := to.(*net.TCPConn); !ok || err != nil || stream.CloseWrite() != nil {
		to.Close()
	}
}

func relayDatagrams(port *net.UDPConn, dial dialer) {
	var mu sync.Mutex
	flows := map[netip.AddrPort]chan []byte{}
	for buffer := make([]byte, maxDatagram); ; {
		size, caller, err := port.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			continue
		}
		mu.Lock()
		flow := flows[caller]
		if flow == nil && len(flows) < maxFlows {
			flow = make(chan []byte, maxQueued)
			flows[caller] = flow
			go func() {
				relayFlow(port, caller, flow, dial)
				mu.Lock()
				defer mu.Unlock()
				delete(flows, caller)
			}()
		}
		mu.Unlock()
		select {
		case flow <- bytes.Clone(buffer[:size]):
		default:
		}
	}
}

// relayFlow carries one caller's datagrams, and the answers to them.
func relayFlow(port *net.UDPConn, caller netip.AddrPort, sent <-chan []byte, dial dialer) {
	target, err := dial(caller.Addr())
	if err != nil {
		return
	}
	defer target.Close()
	prolong := func() { _ = target.SetReadDeadline(time.Now().Add(flowIdle)) }
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for buffer := make([]byte, maxDatagram); ; {
			prolong()
			size, err := target.Read(buffer)
			if err != nil {
				return
			}
			_, _ = port.WriteToUDPAddrPort(buffer[:size], caller) // datagrams may be lost
		}
	}()
	for {
		select {
		case datagram := <-sent:
			prolong()
			_, _ = target.Write(datagram)
		case <-ended:
			return
		}
	}
}
