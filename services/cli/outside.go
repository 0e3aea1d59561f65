package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/fetch"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
	"github.com/tutti-tosca/tutti/pkg/sol004"
	"github.com/tutti-tosca/tutti/pkg/tutti"
)

// withProfilePath gives --profile-path and --trust to a command that reads a template.
func (a *app) withProfilePath(command *cobra.Command) *cobra.Command {
	command.Flags().StringArrayVar(&a.profilePath, "profile-path", nil,
		"look for profiles and missing imports under `DIR`; may be repeated")
	command.Flags().StringVar(&a.trust, "trust", "", "require a signature that a root certificate in `FILE` vouches for")
	return command
}

// outside returns where a template's imports and substitutes may come from.
func (a *app) outside() (tutti.Options, error) {
	// With no cache folder, files are fetched each time.
	cache, err := os.UserCacheDir()
	if err == nil {
		cache = filepath.Join(cache, "tutti", "imports")
	}
	outside := tutti.Options{ProfilePath: a.profilePath, Catalog: a.catalog, Stored: a.storedCatalog, Fetch: fetch.New(cache)}
	if outside.Trust, err = sol004.ReadRoots(a.trust); err != nil {
		return outside, usagef("--trust takes a file of root certificates: %v", err)
	}
	return outside, cmp.Or(checkFolders("--profile-path", a.profilePath), checkFolders("--catalog", a.catalog))
}

// readAsPlanned has a template read as it was for a saved plan.
func (a *app) readAsPlanned(saved *planFile) {
	a.profilePath, a.catalog, a.trust = saved.ProfilePath, saved.Catalog, saved.Trust
}

func checkFolders(flag string, folders []string) error {
	for _, folder := range folders {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return usagef("%s takes a folder, and %q is not one", flag, folder)
		}
	}
	return nil
}

// withCatalog gives --catalog to a command that completes a template.
func (a *app) withCatalog(command *cobra.Command) *cobra.Command {
	command.Flags().StringArrayVar(&a.catalog, "catalog", nil, "look for templates that can stand in for nodes under `DIR`; may be repeated")
	if command.Flags().Lookup("server") != nil {
		command.PreRun = func(*cobra.Command, []string) {
			a.storedCatalog = func() ([]*catalogv1.Entry, error) { return a.catalogEntries(command) }
		}
	}
	return a.withProfilePath(command)
}
