// Package namespace follows a template's imports, and says what a name means in
// each of the files.
package namespace

import (
	"errors"
	"io"
	"io/fs"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/grammar"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// Limits on imports.
const (
	// MaxFiles is how many TOSCA files a template may have.
	MaxFiles = 2000
	// MaxImportDepth is how long a chain of imports may be.
	MaxImportDepth = 100
)

// Set is the files of one template.
type Set struct {
	// Entry is nil if the main file could not be decoded.
	Entry *Scope
	// Scopes holds the decoded files, Entry first.
	Scopes []*Scope
	// Paths names every file that was read, decoded or not.
	Paths []string
	// Declarations holds the types that the files declare, and no built-in one.
	Declarations []*Declaration

	files        fs.FS
	diagnostics  *diag.List
	byPath       map[string]*Scope // nil for a file that could not be decoded
	declared     map[key][]*Declaration
	builtIn      map[key]*Declaration // by every name that each has
	byFullName   map[key]*Declaration
	repositories map[string]*syntax.Repository
}

type key struct {
	kind syntax.Kind
	name string
}

// Load reads the entry file and all that it imports.
func Load(files fs.FS, entry string, diagnostics *diag.List) *Set {
	s := &Set{
		files: files, diagnostics: diagnostics,
		byPath: map[string]*Scope{}, repositories: map[string]*syntax.Repository{},
	}
	if s.Entry = s.load(entry, &modelv1.Range{File: entry}, 0); s.Entry != nil {
		s.declare()
	}
	return s
}

// load returns nil after an error. Each file is read once, which settles cycles and diamonds.
func (s *Set) load(path string, wanted *modelv1.Range, depth int) *Scope {
	if scope, seen := s.byPath[path]; seen {
		return scope
	}
	if len(s.Paths) == MaxFiles || depth > MaxImportDepth {
		s.diagnostics.Errorf(diag.LimitExceeded, wanted,
			"a template may import at most %d files, at most %d deep", MaxFiles, MaxImportDepth)
		return nil
	}
	data, err := s.read(path)
	if err != nil {
		s.reportUnreadable(path, wanted, err)
		return nil
	}
	s.Paths = append(s.Paths, path)
	s.byPath[path] = nil
	file := grammar.Decode(path, data, s.diagnostics)
	if file == nil {
		return nil
	}
	scope := &Scope{File: file, set: s}
	s.byPath[path] = scope
	s.Scopes = append(s.Scopes, scope)
	s.addRepositories(file)
	if file.Topology != nil && depth > 0 {
		s.diagnostics.Warnf(diag.Unsupported, wanted, "the topology in %q has no effect: an import brings in only types", path)
	}
	for _, i := range file.Imports {
		scope.imports = append(scope.imports, imported{prefix: i.Prefix.Text, scope: s.follow(scope, i, depth+1)})
	}
	return scope
}

// read stops just past the size that the YAML reader refuses.
func (s *Set) read(path string) ([]byte, error) {
	f, err := s.files.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, yamlfile.MaxSize+1))
}

func (s *Set) reportUnreadable(path string, wanted *modelv1.Range, err error) {
	if errors.Is(err, fs.ErrNotExist) {
		s.diagnostics.Errorf(diag.UnreadableFile, wanted, "there is no file %q", path)
		return
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	s.diagnostics.Errorf(diag.UnreadableFile, wanted, "cannot read %q: %v", path, err)
}

func (s *Set) follow(from *Scope, i *syntax.Import, depth int) *Scope {
	switch {
	case i.File.Text == "":
	case i.Repository.Given():
		if from.CheckRepository(i.Repository) {
			s.diagnostics.Errorf(diag.Unsupported, i.Repository.Range, "importing from a repository is not supported").
				Hintf("put the file in the package, and import it by its path")
		}
	case IsURL(i.File.Text):
		s.diagnostics.Errorf(diag.Unsupported, i.File.Range, "importing by URL is not supported").
			Hintf("put the file in the package, and import it by its path")
	default:
		if path, ok := from.Locate(i.File); ok {
			return s.load(path, i.File.Range, depth)
		}
	}
	return nil
}
