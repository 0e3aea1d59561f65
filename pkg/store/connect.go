package store

import (
	"time"

	"github.com/nats-io/nats.go"
)

// Connect opens a connection that never gives up on its servers, and leaves one
// that has been silent for three seconds. Without a URL, an option names a server
// in this process.
func Connect(url string, options ...nats.Option) (*nats.Conn, error) {
	options = append(options, nats.Name("tutti"), nats.MaxReconnects(-1), nats.ReconnectWait(longestPause),
		// What is sent while there is no connection must fail, not arrive long after.
		nats.ReconnectBufSize(-1))
	if url != "" {
		options = append(options, nats.PingInterval(time.Second), nats.MaxPingsOutstanding(2), nats.FlusherTimeout(3*time.Second),
			nats.ReconnectJitter(longestPause, longestPause))
	}
	return nats.Connect(url, options...)
}
