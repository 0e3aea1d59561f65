// Package namespace follows a template's imports, and says what a name means in
// each of the files.
package namespace

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"net/url"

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

// Options says where imports may come from. With the zero value they are all in the package.
type Options struct {
	// LooseRoot is the absolute path of the files' root, if the entry is a file
	// given by itself. That root is no package, and is not searched as one.
	LooseRoot string
	// ProfilePath lists the folders to search after the package, each named by ProfileFolder.
	ProfilePath []string
	// Fetch reads an http or https URL. Without it nothing is fetched.
	Fetch func(*url.URL) (*Fetched, error)
	// Others lists files to read though nothing imports them: the Other-Definitions of TOSCA.meta.
	Others []string

	// first is the template whose package this one shares, or nil.
	first *Set
}

// Beside returns the options for another template of the same package. What that
// one gathers joins what this one has, since a package has one record of imports.
func (s *Set) Beside() Options {
	options := s.options
	options.Others, options.first = nil, cmp.Or(options.first, s)
	return options
}

// Set is the files of one template.
type Set struct {
	// Entry is nil if the main file could not be decoded.
	Entry *Scope
	// Scopes holds the decoded files, Entry first.
	Scopes []*Scope
	// Others holds those of Options.Others that no earlier file imports.
	Others []*Scope
	// Paths names every file that was read, decoded or not.
	Paths []string
	// Declarations holds the types that the files declare, and no built-in one.
	Declarations []*Declaration
	// Secrets holds the places of URLs that may have a password or a token in them.
	Secrets []*modelv1.Range

	files       fs.FS
	options     Options
	diagnostics *diag.List
	byPath      map[string]*Scope // nil for a file that could not be decoded
	incomplete  bool

	ledger   *ledger
	fetched  map[string]*Fetched // by path
	listings map[listingKey]*listing
	onDisk   []diskFile

	simple        *Scope // of the built-in types
	usesAdditions bool
	declared      map[key][]*Declaration
	builtIn       map[key]*Declaration // by every name that each has
	byFullName    map[key]*Declaration
	repositories  map[*syntax.Repository]string // their full names
}

type key struct {
	kind syntax.Kind
	name string
}

// Load reads the entry file and all that it imports.
func Load(files fs.FS, entry string, options Options, diagnostics *diag.List) *Set {
	s := &Set{
		files: files, options: options, diagnostics: diagnostics,
		byPath: map[string]*Scope{}, fetched: map[string]*Fetched{}, listings: map[listingKey]*listing{},
	}
	if options.first != nil {
		s.fetched = options.first.fetched
	}
	s.simple = &Scope{File: builtInTypes().file, set: s}
	if s.Entry = s.load(entry, &modelv1.Range{File: entry}, 0); s.Entry != nil {
		s.loadOthers()
		s.declare()
		s.nameRepositories()
	}
	return s
}

// loadOthers gives each file a namespace of its own, so the entry sees none of its types.
func (s *Set) loadOthers() {
	for _, path := range s.options.Others {
		if _, seen := s.byPath[path]; seen {
			continue
		}
		if scope := s.load(path, &modelv1.Range{File: path}, 0); scope != nil {
			s.Others = append(s.Others, scope)
		}
	}
}

// load returns nil after an error. Each file is read once, which settles cycles and diamonds.
func (s *Set) load(path string, wanted *modelv1.Range, depth int) *Scope {
	if scope, seen := s.byPath[path]; seen {
		return scope
	}
	if !s.hasRoom(wanted, depth) {
		return nil
	}
	data, err := s.read(path, yamlfile.MaxSize+1)
	if err != nil {
		s.reportUnreadable(path, wanted, err)
		return nil
	}
	s.Paths = append(s.Paths, path)
	s.byPath[path] = nil
	s.noteOnDisk(path)
	file := grammar.Decode(path, data, s.diagnostics)
	if file == nil {
		return nil
	}
	scope := &Scope{File: file, set: s}
	s.byPath[path] = scope
	s.Scopes = append(s.Scopes, scope)
	s.noteSecrets(file)
	s.followImports(scope, depth+1)
	return scope
}

func (s *Set) hasRoom(wanted *modelv1.Range, depth int) bool {
	room := len(s.Paths) < MaxFiles && depth <= MaxImportDepth
	if !room {
		s.diagnostics.Errorf(diag.LimitExceeded, wanted,
			"a template may import at most %d files, at most %d deep", MaxFiles, MaxImportDepth)
	}
	return room
}

// followImports leaves those from a repository until last, since any of the others may define it.
func (s *Set) followImports(scope *Scope, depth int) {
	for _, fromRepository := range []bool{false, true} {
		for _, i := range scope.File.Imports {
			if i.Repository.Given() != fromRepository {
				continue
			}
			if found := s.follow(scope, i, depth); found != nil {
				scope.imports = append(scope.imports, imported{prefix: i.Prefix.Text, scope: found})
			} else {
				s.incomplete = true
			}
		}
	}
}

func (s *Set) noteSecrets(file *syntax.File) {
	for _, i := range file.Imports {
		if i.Sensitive {
			s.Secrets = append(s.Secrets, i.File.Range)
		}
	}
	for _, r := range file.Repositories {
		if r.Sensitive {
			s.Secrets = append(s.Secrets, r.URL.Range)
		}
	}
}

// read returns the start of a file, up to limit bytes.
func (s *Set) read(path string, limit int64) ([]byte, error) {
	if fetched := s.fetched[path]; fetched != nil {
		return fetched.Content, nil
	}
	f, err := s.files.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit))
}

func (s *Set) reportUnreadable(path string, wanted *modelv1.Range, err error) diag.Finding {
	if errors.Is(err, fs.ErrNotExist) {
		return s.diagnostics.Errorf(diag.UnreadableFile, wanted, "there is no file %q", shown(path))
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return s.diagnostics.Errorf(diag.UnreadableFile, wanted, "cannot read %q: %v", shown(path), err)
}
