// Package gather parses a template on its author's machine, and draws into its
// package the files that it imports from the profile path and from URLs.
package gather

import (
	"context"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fetch"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Outside is where imports may come from, besides the package.
type Outside struct {
	// ProfilePath lists folders by their absolute paths.
	ProfilePath []string
	// Client is nil if nothing is to be fetched.
	Client *fetch.Client
}

// Result is a parsed template, and where its gathered files came from.
type Result struct {
	parser.Result
	folders map[string]string // on disk, by their paths in the package
	read    map[string]digest.Hasher
}

// Parse reads a template, and adds what it gathers to the source's files. A loose
// file's root rises until it holds all that the file names.
func Parse(ctx context.Context, s *source.Source, outside Outside) Result {
	leavesPackage := func(d *modelv1.Diagnostic) bool { return diag.Code(d.GetCode()) == diag.OutsidePackage }
	for {
		result := parse(ctx, s, outside)
		if !slices.ContainsFunc(result.Diagnostics, leavesPackage) || !s.Widen() {
			return result
		}
	}
}

func parse(ctx context.Context, s *source.Source, outside Outside) Result {
	files := &overlay{base: s.Files, folders: map[string]fs.FS{}}
	result := Result{folders: map[string]string{}, read: map[string]digest.Hasher{}}
	options := parser.Options{Others: s.Others}
	if s.Loose() {
		options.LooseRoot = s.Root
	}
	for n := 1; len(options.ProfilePath) < len(outside.ProfilePath); n++ {
		// A package that was gathered before has such folders of its own.
		name := namespace.ProfileFolder(n)
		if _, err := fs.Stat(s.Files, name); err != nil {
			folder := outside.ProfilePath[len(options.ProfilePath)]
			files.folders[name], result.folders[name] = os.DirFS(folder), folder
			options.ProfilePath = append(options.ProfilePath, name)
		}
	}
	if outside.Client != nil {
		options.Fetch = func(address *url.URL) (*namespace.Fetched, error) {
			file, err := outside.Client.Get(ctx, address)
			return (*namespace.Fetched)(file), err
		}
	}
	result.Result = parser.Parse(witness{files, result.read}, s.Entry, options)
	files.hold(result.Gathered.Files)
	for _, name := range slices.Sorted(maps.Keys(result.Gathered.Files)) {
		if !slices.Contains(result.Definitions, name) {
			result.Definitions = append(result.Definitions, name)
		}
	}
	s.Files = files
	return result
}

// Origin returns the URL or the absolute path that a file of the package was
// gathered from. Any other file it returns as it is.
func (r Result) Origin(file string) string {
	if address := r.Gathered.URLs[file]; address != "" {
		return address
	}
	for name, folder := range r.folders {
		if rest, ok := strings.CutPrefix(file, name+"/"); ok {
			return filepath.Join(folder, filepath.FromSlash(rest))
		}
	}
	return file
}
