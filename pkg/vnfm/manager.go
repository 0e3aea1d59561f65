package vnfm

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/vnfd"
)

// Manager is one replica's part in managing VNFs. Any replica takes any request,
// and only writes it down. The replica that holds the instance's lease acts on it.
//
// Its errors are fault.ErrNotFound for an unknown id, fault.ErrInvalid for a body
// that cannot be acted on, and fault.ErrRefused for a request in the wrong state.
type Manager struct {
	store    *store.Store
	packages Packages
	engine   Engine
	granter  Granter
	notifier Notifier
	log      *slog.Logger
	flavour  func(ctx context.Context, instance *nfvv1.Instance, id string) (sizes, error)

	dossiers shelf
	// archive has the occurrences that are no longer in a dossier, each under its id.
	archive  shelf
	archived atomic.Uint64

	stop    context.CancelFunc
	running sync.WaitGroup
}

// sizes is what a flavour says of how large a VNF may be, and of its parts.
type sizes interface {
	AtLevel(level string) (*modelv1.VnfShape, error)
	Scaled(from *modelv1.VnfShape, levels map[string]uint32) (*modelv1.VnfShape, error)
	MaxLevels() map[string]uint32
	Has(name string) bool
}

// New returns a manager, which takes requests at once and drives them after [Manager.Start].
func New(s *store.Store, packages Packages, engine Engine, granter Granter, notifier Notifier, log *slog.Logger) *Manager {
	m := &Manager{
		store: s, packages: packages, engine: engine, granter: granter, notifier: notifier, log: log,
		dossiers: newShelf(s, "vnf-instances"), archive: newShelf(s, "vnf-occurrences"), stop: func() {},
	}
	m.flavour = m.readFlavour
	return m
}

// Start has this replica drive occurrences, those that others have left included.
func (m *Manager) Start() {
	ctx, stop := context.WithCancel(context.Background())
	m.stop = stop
	m.running.Go(func() { m.supervise(ctx) })
}

// Close leaves what this replica drives to the others, or to its next start.
func (m *Manager) Close() {
	m.stop()
	m.running.Wait()
}

func (m *Manager) readFlavour(ctx context.Context, instance *nfvv1.Instance, id string) (sizes, error) {
	template, err := m.engine.Template(ctx, instance.GetPackage())
	if err != nil {
		return nil, err
	}
	descriptor, err := vnfd.Read(template)
	if err != nil {
		return nil, err
	}
	return descriptor.Flavour(id)
}
