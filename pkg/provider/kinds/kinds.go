// Package kinds lists the providers that Tutti has. Only the orchestrator and the
// command line import it, so an agent links no cloud's client.
package kinds

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/azure"
	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack"
	"github.com/tutti-tosca/tutti/pkg/provider/docker"
)

// All returns them by name.
func All() []provider.Kind {
	return []provider.Kind{azure.Kind(), cloudstack.Kind(), docker.Kind()}
}

// Named returns a kind, or says which there are.
func Named(name string) (provider.Kind, error) {
	var names []string
	for _, kind := range All() {
		if kind.Name == name {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	if near, ok := diag.Nearest(name, slices.Values(names)); ok {
		return provider.Kind{}, fault.Newf(fault.ErrInvalid, "there is no type of provider %q; did you mean %q?", name, near)
	}
	return provider.Kind{}, fault.Newf(fault.ErrInvalid, "--type must be one of %s", strings.Join(names, ", "))
}
