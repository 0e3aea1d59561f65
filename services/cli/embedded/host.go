package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/filelock"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/unixsocket"
	"github.com/tutti-tosca/tutti/services/agent"
	"github.com/tutti-tosca/tutti/services/orchestrator"
)

const (
	// KeeperCommand is the argument with which the agent starts this same
	// program as its keeper. The program must then call agent.KeeperMain.
	KeeperCommand = "keeper"
	// poolSlots is how many operations that have no host run at once.
	poolSlots = 16
	// pipeSize is the buffer of each connection within the process.
	pipeSize = 256 << 10
)

// Host runs the services of a home.
type Host struct {
	home   Home
	parsed *Parsed
	log    *slog.Logger
	server *grpc.Server
	conn   *grpc.ClientConn
	agent  *agent.Agent
	guests *guests
	// pools are those that the agent serves beside the orchestrator's.
	pools []string
	doors *doors
	// preloaded is only held, so that the services still find it in memory.
	preloaded any
	// stops undo the steps of starting, in the order of those steps.
	stops  []func()
	failed context.Context
	fail   context.CancelCauseFunc
}

func startHost(ctx context.Context, home Home, lock *filelock.Lock, parsed *Parsed) (*Host, error) {
	h := &Host{home: home, parsed: parsed, log: slog.New(slog.NewTextHandler(&logFile{path: home.logFile()}, nil))}
	h.failed, h.fail = context.WithCancelCause(context.Background())
	h.onStop(func() { lock.Close() })
	// The services outlast an interrupted command, which needs them to wind up.
	ctx = context.WithoutCancel(ctx)
	for _, start := range []func(context.Context) error{h.startOrchestrator, h.startAgent, h.admitGuests, h.admitFollowers} {
		if err := start(ctx); err != nil {
			h.Close()
			return nil, err
		}
	}
	return h, nil
}

func (h *Host) onStop(stop func()) { h.stops = append(h.stops, stop) }

func (h *Host) startOrchestrator(ctx context.Context) error {
	nats, err := store.StartEmbedded(h.home.storeDir())
	if err != nil {
		return err
	}
	h.onStop(nats.Close)
	h.doors = &doors{folder: h.home.hostsDir(), log: h.log, open: map[string]*door{}}
	service, err := orchestrator.Open(ctx, orchestrator.Config{
		NATS:      nats.Conn(),
		KeyFile:   h.home.KeyFile(),
		Processor: newProcessor(h.parsed),
		Embedded:  true,
		Home:      h.doors,
		Log:       h.log,
	})
	if err != nil {
		return err
	}
	h.onStop(service.Close)
	if h.pools, err = service.AddPools(ctx, askedPools()); err != nil {
		return err
	}
	h.doors.service = service
	h.onStop(h.doors.close)
	if err := h.doors.reopen(); err != nil {
		return err
	}

	h.server = rpc.NewServer(h.log, service.Guard()...)
	service.RegisterPrivate(h.server)
	h.onStop(h.server.Stop)
	pipe := bufconn.Listen(pipeSize)
	go h.serve(pipe)
	if h.conn, err = dial(pipe.DialContext); err != nil {
		return err
	}
	h.onStop(func() { h.conn.Close() })
	return nil
}

func (h *Host) serve(listener net.Listener) {
	if err := h.server.Serve(listener); err != nil && !errors.Is(err, grpc.ErrServerStopped) {
		h.fail(fmt.Errorf("the embedded server stopped: %w", err))
	}
}

func (h *Host) startAgent(ctx context.Context) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	h.agent, err = agent.Open(agent.Config{
		Name:          "local",
		StateDir:      h.home.agentDir(),
		Host:          address.LocalHost.Host,
		Runtime:       address.LocalRuntime.Runtime,
		Pools:         append([]string{address.OrchestratorPool.Pool}, h.pools...),
		Slots:         poolSlots,
		Reception:     reception{h.doors.service.Tunnels()},
		KeeperCommand: []string{program, KeeperCommand},
		Log:           h.log,
	}, agentv1.NewAgentServiceClient(h.conn))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := h.agent.Run(ctx); err != nil && ctx.Err() == nil {
			h.fail(fmt.Errorf("the embedded agent stopped: %w", err))
		}
	}()
	h.onStop(func() {
		cancel()
		<-done
	})
	return nil
}

func (h *Host) admitGuests(context.Context) error {
	listener, err := unixsocket.Listen(h.home.socket())
	if err != nil {
		return err
	}
	h.guests = newGuests(listener)
	go h.serve(h.guests)
	h.onStop(func() { os.Remove(h.home.socket()) })
	return nil
}

func (h *Host) admitFollowers(context.Context) error {
	listener, err := unixsocket.Listen(h.home.followerSocket())
	if err != nil {
		return err
	}
	go h.serve(listener)
	h.onStop(func() { os.Remove(h.home.followerSocket()) })
	return nil
}

// Failed ends, with the reason as its cause, if a service stops by itself.
func (h *Host) Failed() context.Context { return h.failed }

// Leave returns a channel that is closed when the last guest has finished.
func (h *Host) Leave() <-chan struct{} { return h.guests.leave() }

// Sweep removes the working directories of deployments that are gone, and
// whatever the store has kept for far too long.
func (h *Host) Sweep(ctx context.Context) error {
	if err := h.doors.service.Tidy(ctx); err != nil {
		h.log.Warn("cannot delete old history and unused files", "error", err)
	}
	return h.agent.Sweep(ctx)
}

// Close stops the services and unlocks the home. Scripts that have started run
// on under the keeper, and guests that remain find another host.
func (h *Host) Close() {
	for _, stop := range slices.Backward(h.stops) {
		stop()
	}
}
