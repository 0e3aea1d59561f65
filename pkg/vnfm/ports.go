// Package vnfm is the VNF manager: instances, and the occurrences of operations on
// them, as SOL003 has them. It knows nothing of HTTP. An instance is a deployment
// and an occurrence a run, which it reaches through an [Engine].
package vnfm

import (
	"context"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// Packages finds VNF packages: those uploaded, and those that the NFV orchestrator has.
type Packages interface {
	// Find returns fault.ErrNotFound for a VNFD of no package, and fault.ErrRefused
	// for one whose package is disabled or does not verify.
	Find(ctx context.Context, project, vnfdID string) (Package, error)
}

// Package is one whose files are in the store.
type Package struct {
	ID string
	// Digest names its stored modelv1.Package.
	Digest  string
	Product *nfvv1.Product
}

// Work is the run of one occurrence.
type Work struct {
	// Instance is as it was before the occurrence.
	Instance *nfvv1.Instance
	// ID makes the work safe to begin again.
	ID        string
	Operation nfvv1.Operation
	// Undo is a rollback, which runs no hooks.
	Undo bool
	// Shape is what the VNF is to look like. Nil removes it.
	Shape   *modelv1.VnfShape
	Stopped bool
	Account string
	// Heal lists the VNFCs to rebuild. With none, a heal rebuilds them all.
	Heal []string
	// Reconfigures is a modification that changes the shape's configurable properties.
	Reconfigures bool
	// Forceful is a stop or a termination that does not take the VNF out of service first.
	// Such a termination also goes on past a step that fails, or whose agent is gone.
	Forceful bool
	// Grace, if there is one, is how long a graceful stop or termination waits for that.
	Grace *durationpb.Duration
	// Request is the operation's body, for its hooks.
	Request *structpb.Struct
}

// Engine carries out work. Any replica may make any call, and repeat it.
type Engine interface {
	// Template returns the normalized template of a stored package.
	Template(ctx context.Context, digest string) (*modelv1.Template, error)
	// Account chooses the provider's account: the one that a VIM connection's vimId
	// names, or else the project's only one.
	Account(ctx context.Context, project string, vimIDs []string) (string, error)
	// Preview changes nothing. Work that cannot be planned is fault.ErrInvalid, with the reasons.
	// The warnings say what cannot be honoured.
	Preview(context.Context, Work) (changes []*nfvv1.ResourceChange, warnings []string, err error)
	// Do begins the work unless that has been done, and waits until its run stops.
	// With retry, it first resumes a run that has stopped. The cause is empty on success.
	Do(ctx context.Context, work Work, retry bool) (cause string, err error)
	// Cancel has the run under way start no more steps and, if forceful, ends those that have started.
	Cancel(ctx context.Context, instance *nfvv1.Instance, forceful bool) error
	// Resources lists what exists now.
	Resources(context.Context, *nfvv1.Instance) ([]*nfvv1.Resource, error)
}

// Granter asks the NFV orchestrator for leave, or gives it where there is none.
type Granter interface {
	// Grant returns fault.ErrForbidden for a refusal.
	Grant(context.Context, *nfvv1.Instance, *nfvv1.Occurrence, *modelv1.VnfShape, []*nfvv1.ResourceChange) (Grant, error)
}

// Grant is the leave for one occurrence, with what the NFV orchestrator has decided.
type Grant struct {
	ID                          string
	VimConnections              map[string]*structpb.Struct
	ExternalLinks, ManagedLinks []*structpb.Struct
	// Unmet names the members that put a condition which no provider can keep to.
	Unmet []string
}

// Notifier tells subscribers.
type Notifier interface {
	// Publish returns once the event is stored for each subscription that it matches,
	// behind those published before it. A repeat of an event's id does nothing.
	Publish(context.Context, *nfvv1.Event) error
}
