// Package https serves the port that --http-listen names.
package https

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
)

// Serve answers in the background until stop is called. It logs the address, which
// is how whoever asked for port 0 learns the port.
func Serve(address string, handler http.Handler, config *tls.Config, log *slog.Logger) (at net.Addr, stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, nil, fmt.Errorf("%w; choose another address with --http-listen", err)
	}
	server := &http.Server{
		Handler: handler, TLSConfig: config, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		// It logs every failed handshake.
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	go func() {
		if err := server.ServeTLS(listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
			log.Error("HTTPS stopped", "error", err)
		}
	}()
	log.Info("serving HTTPS", "address", listener.Addr().String())
	return listener.Addr(), func() { server.Close() }, nil
}
