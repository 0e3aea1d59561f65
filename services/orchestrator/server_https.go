package orchestrator

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/tutti-tosca/tutti/pkg/install"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
)

// serveHTTPS starts before the store and ends after it, so that a replica which
// waits for NATS, or hands over, is seen to be alive and not ready.
func (s *server) serveHTTPS(context.Context) error {
	listener, err := net.Listen("tcp", s.config.HTTPListen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --http-listen", err)
	}
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	s.mux.HandleFunc("GET /readyz", s.answerReadiness)
	s.mux.Handle(install.DownloadPattern, install.Beside().Handler())
	web := &http.Server{
		Handler: s.mux, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		// It logs every failed handshake.
		ErrorLog: slog.NewLogLogger(s.config.Log.Handler(), slog.LevelDebug),
		TLSConfig: &tls.Config{
			MinVersion:     tls.VersionTLS13,
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.own() },
		},
	}
	s.onStop(func() { web.Close() })
	go func() {
		if err := web.ServeTLS(listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
			s.config.Log.Error("HTTPS stopped", "error", err)
		}
	}()
	s.config.Log.Info("serving HTTPS", "address", listener.Addr().String())
	return nil
}

func (s *server) answerReadiness(w http.ResponseWriter, _ *http.Request) {
	if !s.ready.Load() || !s.config.NATS.IsConnected() {
		http.Error(w, "not ready", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
