package orchestrator

import (
	"fmt"
	"os"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/nfvo"
	"github.com/tutti-tosca/tutti/pkg/outbound"
	"github.com/tutti-tosca/tutti/pkg/sol004"
	"github.com/tutti-tosca/tutti/pkg/vnfpkg"
)

// openPackages returns the VNF packages. Imports are fetched through listed, and
// packages through toNFVO if there is an NFV orchestrator.
func (s *server) openPackages(listed, toNFVO *outbound.Client) (*vnfpkg.Library, error) {
	given := &s.config.NFV
	for _, folder := range given.ProfilePath {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return nil, fault.Newf(fault.ErrInvalid, "--profile-path takes a folder, and %q is not one", folder)
		}
	}
	roots, err := sol004.ReadRoots(given.TrustFile)
	if err != nil {
		return nil, fmt.Errorf("--nfv-trust: %w", err)
	}
	config := vnfpkg.Config{ProfilePath: given.ProfilePath, Roots: roots, Send: listed.Do}
	if given.NFVO != "" {
		config.Origin = nfvo.NewPackages(given.NFVO, toNFVO)
	}
	return vnfpkg.New(s.service.store, config), nil
}
