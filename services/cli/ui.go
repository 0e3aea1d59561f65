package cli

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/console"
	eventsv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/events/v1"
)

const uiHeaderTimeout = 10 * time.Second

func (a *app) uiCommand() *cobra.Command {
	var port uint16
	command := &cobra.Command{
		Use:   "ui",
		Short: "Serve the web console to a browser on this machine",
		Args:  operands,
		RunE: func(command *cobra.Command, _ []string) error {
			listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
			if err != nil {
				return fmt.Errorf("%w; choose another port with --port", err)
			}
			defer listener.Close()
			return a.withSession(command, func(ctx context.Context, s *session) error { return a.serveConsole(ctx, s, listener) })
		},
	}
	command.Flags().Uint16Var(&port, "port", 0, "listen on the loopback `PORT` instead of a free one")
	a.registerServer(command)
	return command
}

// serveConsole follows events only to notice when the orchestrator goes away, so
// that the session connects again, or takes the home over.
func (a *app) serveConsole(ctx context.Context, s *session, listener net.Listener) error {
	s.follower = true
	local := console.NewLocal(listener.Addr())
	config := console.Config{Admission: local, Project: a.project}
	var current atomic.Pointer[http.Handler]
	server := &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*current.Load()).ServeHTTP(w, r) }),
		ReadHeaderTimeout: uiHeaderTimeout,
	}
	defer server.Close()
	return s.do(ctx, func(ctx context.Context, c client) error {
		stream, err := c.Events(ctx, &eventsv1.EventsRequest{Project: a.project})
		if err != nil {
			return err
		}
		return receive(s, stream, func(response *eventsv1.EventsResponse) error {
			if response.GetChange() != nil || current.Swap(new(console.New(s.conn, config))) != nil {
				return nil
			}
			go func() { _ = server.Serve(listener) }() // It ends when it is closed.
			return a.announceConsole(local.URL())
		})
	})
}

func (a *app) announceConsole(url string) error {
	if a.json {
		return a.printJSON(map[string]string{"url": url})
	}
	a.stdout.Sayf("%s", url)
	a.stderr.Sayf("Open this URL in a browser. Whoever has it can act as you. Press Ctrl-C to stop.")
	return a.stdout.Err()
}
