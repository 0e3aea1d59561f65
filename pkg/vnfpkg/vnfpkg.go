// Package vnfpkg keeps each project's VNF packages, whether uploaded or fetched
// from the NFV orchestrator, and serves them at /vnfpkgm/v1.
package vnfpkg

import (
	"context"
	"crypto/x509"
	"io"
	"net/http"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

// Origin is the NFV orchestrator's stock of packages.
type Origin interface {
	// OpenPackage returns the id and the archive of a VNFD's package, with the errors of [vnfm.Packages].
	OpenPackage(ctx context.Context, vnfdID string) (id string, archive io.ReadCloser, err error)
}

// Config is what the operator has set.
type Config struct {
	// ProfilePath lists the folders that hold ETSI's type files.
	ProfilePath []string
	// Roots, unless nil, must vouch for each package.
	Roots *x509.CertPool
	// Send fetches an import from its URL, if the host is listed. With nil, none is fetched.
	Send func(*http.Request) (*http.Response, error)
	// Origin is nil if there is no NFV orchestrator.
	Origin Origin
}

// Library is the packages of all projects. Its state is all in the store.
type Library struct {
	config   Config
	store    *store.Store
	packages store.Table[*nfvv1.VnfPackage]
	holders  store.Table[*nfvv1.VnfdHolder]
}

// New returns the library in a store.
func New(s *store.Store, config Config) *Library {
	return &Library{
		config: config, store: s,
		packages: store.TableOf[*nfvv1.VnfPackage](s, "vnf-package"), holders: store.TableOf[*nfvv1.VnfdHolder](s, "vnfd"),
	}
}

// Find implements [vnfm.Packages].
func (l *Library) Find(ctx context.Context, project, vnfdID string) (vnfm.Package, error) {
	row, err := l.holding(ctx, project, vnfdID)
	if err == nil && row == nil && l.config.Origin != nil {
		row, err = l.fetch(ctx, project, vnfdID)
	}
	switch {
	case err != nil:
		return vnfm.Package{}, err
	case row == nil:
		return vnfm.Package{}, fault.Newf(fault.ErrNotFound, "no onboarded package has the VNFD %q", vnfdID)
	case !row.GetEnabled():
		return vnfm.Package{}, fault.Newf(fault.ErrRefused, "the package %s, which has the VNFD %q, is disabled", row.GetId(), vnfdID)
	}
	return vnfm.Package{ID: row.GetId(), Digest: row.GetContent().GetPackage(), Product: row.GetContent().GetProduct()}, nil
}

// holding returns the onboarded package that has a VNFD, or nil.
func (l *Library) holding(ctx context.Context, project, vnfdID string) (*nfvv1.VnfPackage, error) {
	holder, err := l.holders.Get(ctx, project, holderName(vnfdID))
	if holder == nil || err != nil {
		return nil, err
	}
	row, err := l.packages.Get(ctx, project, holder.GetPackageId())
	if row.GetContent() == nil || vnfdOf(row) != vnfdID {
		return nil, err
	}
	return row, err
}

func vnfdOf(row *nfvv1.VnfPackage) string { return row.GetContent().GetProduct().GetVnfdId() }

// holderName is of one length, however long the id is.
func holderName(vnfdID string) string { return digest.Of([]byte(vnfdID)) }

func (l *Library) create(ctx context.Context, project string, userData *structpb.Struct) (*nfvv1.VnfPackage, error) {
	if l.config.Origin != nil {
		return nil, fault.Newf(fault.ErrRefused, "this server takes its packages from the NFV orchestrator; onboard the package there")
	}
	row := &nfvv1.VnfPackage{Id: uuid.NewString(), Created: timestamppb.Now(), UserData: userData}
	return row, l.packages.Change(ctx, project, row.GetId(), func(*nfvv1.VnfPackage) (*nfvv1.VnfPackage, error) { return row, nil })
}

func (l *Library) get(ctx context.Context, project, id string) (*nfvv1.VnfPackage, error) {
	if len(id) > maxID {
		return nil, notFound(id)
	}
	row, err := l.packages.Get(ctx, project, id)
	if row == nil && err == nil {
		err = notFound(id)
	}
	return row, err
}

// maxID keeps an id short enough for a subject.
const maxID = 255

func notFound(id string) error {
	return fault.Newf(fault.ErrNotFound, "there is no VNF package %.100q", id)
}

// change edits a package that exists.
func (l *Library) change(ctx context.Context, project, id string, edit func(*nfvv1.VnfPackage) error) error {
	return l.packages.Change(ctx, project, id, func(row *nfvv1.VnfPackage) (*nfvv1.VnfPackage, error) {
		if row == nil {
			return nil, notFound(id)
		}
		return row, edit(row)
	})
}

// remove leaves the package's files to retention. Its holder stays, and means nothing without it.
func (l *Library) remove(ctx context.Context, project, id string) error {
	return l.packages.Change(ctx, project, id, func(row *nfvv1.VnfPackage) (*nfvv1.VnfPackage, error) {
		if row.GetEnabled() {
			return nil, fault.Newf(fault.ErrRefused, "the package is enabled; set its operationalState to DISABLED first")
		}
		return nil, nil
	})
}
