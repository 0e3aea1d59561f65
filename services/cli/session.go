package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/services/cli/embedded"
)

const (
	retryInterval = 50 * time.Millisecond
	// quietWait is how long a wait may last before the user is told of it.
	quietWait = time.Second
	// patience is how long the orchestrator may be out of reach.
	patience = 2 * time.Minute
)

// session is a command's way to the orchestrator: a server, another command
// that holds the home, or this very process. It connects on first use, and
// again whenever the other end goes away.
type session struct {
	server  string
	token   func() (pki.Token, error)
	home    embedded.Home
	noticef func(format string, args ...any)
	// follower means that the command never finishes, so no embedded host should wait for it.
	follower bool
	parsed   *embedded.Parsed

	conn *grpc.ClientConn
	// host is set while this process runs the embedded services.
	host *embedded.Host
	// reached means that the orchestrator has answered at least once.
	reached bool
	// lostHost means that an embedded host went away, and interrupted its runs.
	lostHost bool
	// outage is when the orchestrator stopped answering, or zero.
	outage time.Time
	warned bool
}

// withSession calls use with a context that ends on Ctrl-C or SIGTERM.
func (a *app) withSession(command *cobra.Command, use func(context.Context, *session) error) error {
	if err := a.openSession(); err != nil {
		return err
	}
	ctx, stop := untilSignal(command.Context())
	defer stop()
	err := use(ctx, a.session)
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		a.document["error"] = "interrupted"
		return exitInterrupted
	}
	return err
}

// untilSignal returns a context that ends on Ctrl-C or SIGTERM. A second signal
// kills the process, which the store and the agent are built to survive.
func untilSignal(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func (a *app) openSession() (err error) {
	if _, err := address.ParseProject(a.project); err != nil {
		return usagef("%s: %w", projectVariable, err)
	}
	if a.session == nil {
		a.session = &session{server: a.server, token: a.token, noticef: a.noticef}
	}
	if a.session.parsed = &a.parsed; a.server == "" {
		a.session.home, err = embedded.FindHome()
	}
	return err
}

func (s *session) embedded() bool { return s.server == "" }

// empty reports that there can be no deployments, so no home need be made.
func (s *session) empty() bool { return s.embedded() && s.home.Unused() }

// do calls attempt until the orchestrator has been there to answer it.
func (s *session) do(ctx context.Context, attempt func(context.Context, client) error) error {
	for {
		err := s.try(ctx, attempt)
		if !errors.Is(err, fault.ErrUnavailable) {
			s.answered()
			return err
		}
		if s.outage.IsZero() {
			s.outage = time.Now()
		}
		switch waited := time.Since(s.outage); {
		case waited > patience && s.embedded():
			return err
		case waited > patience || !s.embedded() && !s.reached && s.nobodyAnswers():
			return fmt.Errorf("cannot reach the server at %s: %w", s.server, err)
		case waited > quietWait && !s.warned:
			s.warned = true
			s.noticef("Waiting for the orchestrator: %v", err)
		}
		if s.embedded() && s.host == nil && s.conn != nil {
			s.disconnect()
			s.lostHost = true
		}
		if !pause.For(ctx, retryInterval) {
			return ctx.Err()
		}
	}
}

func (s *session) try(ctx context.Context, attempt func(context.Context, client) error) (err error) {
	switch {
	case s.conn != nil:
	case s.embedded():
		s.conn, s.host, err = embedded.Connect(ctx, s.home, s.follower, s.parsed)
	default:
		var token pki.Token
		if token, err = s.token(); err == nil {
			s.conn, err = dial(s.server, token)
		}
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if s.host != nil {
		defer context.AfterFunc(s.host.Failed(), cancel)()
	}
	err = attempt(ctx, newClient(s.conn))
	if err != nil && s.host != nil && s.host.Failed().Err() != nil {
		return context.Cause(s.host.Failed())
	}
	return err
}

// nobodyAnswers tells a wrong address, which is not worth waiting for, from a
// replica that died during the first call, for which another will stand in.
func (s *session) nobodyAnswers() bool {
	return s.conn == nil || s.conn.GetState() == connectivity.TransientFailure
}

func (s *session) answered() { s.reached, s.outage, s.warned = true, time.Time{}, false }

// stepAside lets go of another command, which must not have to stay for as long as the user thinks.
func (s *session) stepAside() {
	if s.host == nil {
		s.disconnect()
	}
}

func (s *session) disconnect() {
	if s.host != nil {
		s.host.Close()
	} else if s.conn != nil {
		s.conn.Close()
	}
	s.conn, s.host = nil, nil
}
