package orchestrator

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/netip"

	"github.com/tutti-tosca/tutti/pkg/console"
	"github.com/tutti-tosca/tutti/pkg/https"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/reach"
	"github.com/tutti-tosca/tutti/pkg/seal"
	"github.com/tutti-tosca/tutti/pkg/sol013"
)

// serveHTTPS starts before the store and ends after it, so that a replica which
// waits for NATS, or hands over, is seen to be alive and not ready.
func (s *server) serveHTTPS(context.Context) error {
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	s.mux.HandleFunc("GET /readyz", s.answerReadiness)
	s.mux.Handle(install.DownloadPattern, install.Beside().Handler())
	key, err := seal.Load(s.config.KeyFile)
	if err != nil {
		return err
	}
	pages := console.New(s.loopback(), console.Config{Admission: console.Sessions{Seal: key}})
	s.mux.Handle("GET /{$}", pages)
	s.mux.Handle(console.Root, pages)
	for _, prefix := range sol013.Prefixes() {
		s.mux.HandleFunc(prefix, s.answerNFV)
	}
	at, stop, err := https.Serve(s.config.HTTPListen, notingOrigin(s.mux), &tls.Config{
		MinVersion:     tls.VersionTLS13,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.own() },
	}, s.config.Log)
	if err != nil {
		return err
	}
	s.onStop(stop)
	s.config.server = &reach.Server{HTTPS: s.config.AdvertiseHTTPS}
	if _, s.config.server.HTTPSPort, err = net.SplitHostPort(at.String()); err != nil {
		return err
	}
	s.config.server.Listening, err = netip.ParseAddrPort(s.listener.Addr().String())
	return err
}

func (s *server) answerReadiness(w http.ResponseWriter, _ *http.Request) {
	if !s.serving() || !s.config.NATS.IsConnected() {
		http.Error(w, "not ready", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
