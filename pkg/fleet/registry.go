// Package fleet is the registry of enrolled agents: who may connect, what each
// serves, and which are there now.
//
// The registry, not a certificate, has the last word. An agent is its key, and every
// replica follows the store's table of keys, so checking a call costs no I/O.
package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// DefaultCertificateLife is how long an agent's certificate lasts.
const DefaultCertificateLife = 30 * 24 * time.Hour

// noProject holds the rows that are found without knowing a project.
const noProject = ""

// Config is what a registry is wired to.
type Config struct {
	Store     *store.Store
	Authority *pki.Authority
	// CertificateLife is DefaultCertificateLife if zero.
	CertificateLife time.Duration
	// Advertise lists the addresses at which agents can reach this replica.
	Advertise []string
	// Revoked is told of each revoked agent that this replica learns of, also at its start. It must
	// not block. Its context ends when the registry is closed.
	Revoked func(context.Context, address.Agent)
	Log     *slog.Logger
}

// Registry is one replica's view of the agents. It is safe for concurrent use.
type Registry struct {
	config      Config
	replica     string
	members     store.Table[*fleetv1.Member]
	invitations store.Table[*fleetv1.Invitation]
	beats       store.Table[*fleetv1.Beat]
	pools       store.Table[*modelv1.Pools]

	open    context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	// beaten means that this replica has stored a beat. It belongs to the goroutine that beats.
	beaten bool

	// Whoever has filled reading owns position and readAt.
	reading  chan struct{}
	position uint64
	readAt   time.Time

	mu     sync.Mutex
	roster map[address.Agent]*fleetv1.Member
	visits map[address.Agent]*Visit
	// unrecorded are the agents whose rows may not say what this replica knows. A change wakes their writer.
	unrecorded map[address.Agent]bool
	changed    chan struct{}
	servers    []string
}

// New returns a registry, which must be started.
func New(config Config) *Registry {
	config.CertificateLife = cmp.Or(config.CertificateLife, DefaultCertificateLife)
	r := &Registry{
		config: config, replica: rand.Text(), servers: config.Advertise,
		members:     store.TableOf[*fleetv1.Member](config.Store, "agent"),
		invitations: store.TableOf[*fleetv1.Invitation](config.Store, "invitation"),
		beats:       store.TableOf[*fleetv1.Beat](config.Store, "beat"),
		pools:       store.TableOf[*modelv1.Pools](config.Store, "pools"),
		reading:     make(chan struct{}, 1), changed: make(chan struct{}, 1),
		roster: map[address.Agent]*fleetv1.Member{}, visits: map[address.Agent]*Visit{}, unrecorded: map[address.Agent]bool{},
	}
	r.open, r.cancel = context.WithCancel(context.Background())
	return r
}

// Start follows the store until the registry is closed.
func (r *Registry) Start() error {
	written, stop, err := r.config.Store.Notify(r.members.Subjects())
	if err != nil {
		return err
	}
	r.running.Go(func() {
		defer stop()
		r.follow(r.open, written)
	})
	r.running.Go(func() { r.recordVisits(r.open) })
	r.running.Go(func() { r.beatRegularly(r.open) })
	return nil
}

// Close records, in one write, that this replica's agents have left it.
func (r *Registry) Close() {
	r.cancel()
	r.running.Wait()
}

// errUnchanged has a change of a row write nothing.
var errUnchanged = errors.New("the row is to stay as it is")

// remove is the change that deletes a row.
func remove[Row any](*Row) (*Row, error) { return nil, nil }

func nudge(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
