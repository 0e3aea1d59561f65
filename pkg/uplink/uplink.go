// Package uplink is an enrolled agent's way to the orchestrators. It enrols, keeps
// the certificate fresh, moves between replicas, and fetches upgrades.
package uplink

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
)

// Config describes an uplink.
type Config struct {
	// File holds the agent's key and certificate.
	File string
	// Servers, unless empty, replace the addresses that were given before.
	Servers []string
	// Token is the text of a join token. An agent that has enrolled needs none.
	Token string
	// Name is asked for at enrolment. A host's token overrides it.
	Name string
	// Program is the path of the running program, which an upgrade replaces.
	Program string
	Log     *slog.Logger
}

// Uplink is safe for concurrent use.
type Uplink struct {
	config Config
	// program is the digest of the running program.
	program string
	// ordered has the latest upgrade, and refused why the agent can never connect again.
	ordered chan *fleetv1.Upgrade
	refused chan error

	mu sync.Mutex
	// credentials are replaced, never changed.
	credentials *fleetv1.Credentials
	// conn and stream are those of the latest Pull.
	conn                   *grpc.ClientConn
	stream                 *pullStream
	failedUpgrade, failure string
}

// Open enrols the agent if it needs to, and waits for a server to do so.
func Open(ctx context.Context, config Config) (*Uplink, error) {
	program, err := digestOfSelf()
	if err != nil {
		return nil, err
	}
	u := &Uplink{config: config, program: program, ordered: make(chan *fleetv1.Upgrade, 1), refused: make(chan error, 1)}
	if err := u.establish(ctx); err != nil {
		return nil, err
	}
	u.conn, err = u.dial(u.certificate)
	return u, err
}

// Name returns the agent's name.
func (u *Uplink) Name() string { return u.current().GetName() }

// Binding returns what the agent serves.
func (u *Uplink) Binding() *fleetv1.Binding { return u.current().GetBinding() }

// Servers returns the addresses to give another agent: those that the replicas
// advertise, or else those that this agent was given.
func (u *Uplink) Servers() []string {
	saved := u.current()
	if advertised := saved.GetAdvertised(); len(advertised) > 0 {
		return advertised
	}
	return saved.GetServers()
}

// Client returns the agents' API. Each Pull picks a replica afresh, and the other calls follow it there.
func (u *Uplink) Client() agentv1.AgentServiceClient {
	return client{agentv1.NewAgentServiceClient(route{u}), u}
}

// Run renews the certificate and awaits upgrades until ctx ends. It returns
// ErrUpgraded once the program has been replaced, and an error if the agent is revoked.
func (u *Uplink) Run(ctx context.Context) error {
	var renewing sync.WaitGroup
	defer renewing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	renewing.Go(func() { u.renewRegularly(ctx) })
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-u.refused:
			return err
		case upgrade := <-u.ordered:
			if u.upgrade(ctx, upgrade) {
				return ErrUpgraded
			}
		}
	}
}

// Close ends the connection.
func (u *Uplink) Close() { _ = u.connection().Close() }

// heed ends Run if an error says that the agent has been revoked.
func (u *Uplink) heed(err error) {
	if errors.Is(err, fault.ErrUnauthenticated) {
		select {
		case u.refused <- err:
		default:
		}
	}
}

// dial connects to any replica that answers. All calls go to that one: it knows the tasks that it handed out.
func (u *Uplink) dial(own pki.Source) (*grpc.ClientConn, error) {
	saved := u.current()
	servers := slices.Compact(slices.Sorted(slices.Values(slices.Concat(saved.GetServers(), saved.GetAdvertised()))))
	return rpc.Dial(strings.Join(servers, ","), rpc.WithTLS(pki.ClientTLS(pki.Pin(saved.GetPin()), pki.Orchestrator, own)))
}

func (u *Uplink) certificate() (*tls.Certificate, error) {
	saved := u.current()
	key, err := keyOf(saved)
	return &tls.Certificate{Certificate: saved.GetChain(), PrivateKey: key}, err
}

func (u *Uplink) connection() *grpc.ClientConn {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.conn
}

// route sends each call over the latest connection.
type route struct{ uplink *Uplink }

func (r route) Invoke(ctx context.Context, method string, request, response any, options ...grpc.CallOption) error {
	return r.uplink.connection().Invoke(ctx, method, request, response, options...)
}

func (r route) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	return r.uplink.connection().NewStream(ctx, desc, method, options...)
}
