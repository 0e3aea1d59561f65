package namespace

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// Where a package keeps the files that came from outside it.
const (
	gatheredFolder = "tutti-imports/"
	profilesFolder = gatheredFolder + "profiles/"
	fetchedFolder  = gatheredFolder + "fetched/"
	ledgerFile     = gatheredFolder + "imports.json"
)

// ProfileFolder returns the nth place in a package for a folder of the profile path.
func ProfileFolder(n int) string { return profilesFolder + strconv.Itoa(n) }

func isGathered(path string) bool { return strings.HasPrefix(path, gatheredFolder) }

// splitRoot separates a path into its folder of the profile path, or else ".", and the rest.
func splitRoot(path string) (root, rest string) {
	within, ok := strings.CutPrefix(path, profilesFolder)
	if !ok {
		return ".", path
	}
	number, rest, _ := strings.Cut(within, "/")
	return profilesFolder + number, rest
}

// root returns the folder that this file's paths stay within.
func (s *Scope) root() string {
	root, _ := splitRoot(s.File.Path)
	return root
}

// shown returns a path as its author knows it.
func shown(path string) string {
	_, rest := splitRoot(path)
	return rest
}

// Gathered is what a package must gain, to be read alike with no Options.
type Gathered struct {
	// Files holds, by path, the fetched files and the record of where each import led.
	Files map[string][]byte
	// URLs holds, by path, where each fetched file came from, with no secret in it.
	URLs map[string]string
}

// Gathered returns what following the imports has added to the package.
func (s *Set) Gathered() Gathered {
	if s.ledger == nil {
		return Gathered{}
	}
	gathered := Gathered{Files: map[string][]byte{}, URLs: s.ledger.URLs}
	for path, fetched := range s.fetched {
		gathered.Files[path] = fetched.Content
	}
	if len(s.ledger.Imports) > 0 {
		// Maps of strings always encode.
		gathered.Files[ledgerFile], _ = json.MarshalIndent(s.ledger, "", "  ")
	}
	return gathered
}

// ledger records the imports that the package's own files would not settle. It
// is a file of the package, so it survives in a CSAR.
type ledger struct {
	// Imports maps an importing file's path, then an import, to the imported file's path.
	Imports map[string]map[string]string `json:"imports"`
	URLs    map[string]string            `json:"urls,omitempty"`
}

func (s *Set) readLedger() *ledger {
	if s.ledger != nil {
		return s.ledger
	}
	if first := s.options.first; first != nil {
		return first.readLedger()
	}
	s.ledger = &ledger{}
	data, err := s.read(ledgerFile, yamlfile.MaxSize)
	if err == nil {
		err = json.Unmarshal(data, s.ledger)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.diagnostics.Errorf(diag.UnreadableFile, &modelv1.Range{File: ledgerFile}, "cannot read the record of gathered imports: %v", err)
	}
	if s.ledger.Imports == nil {
		s.ledger.Imports = map[string]map[string]string{}
	}
	if s.ledger.URLs == nil {
		s.ledger.URLs = map[string]string{}
	}
	return s.ledger
}

// recorded returns where an import led when the package was gathered, or "".
func (s *Set) recorded(from *Scope, i *syntax.Import) string {
	if path := s.readLedger().Imports[from.File.Path][ledgerKey(i)]; s.exists(path) {
		return path
	}
	return ""
}

func (s *Set) record(from *Scope, i *syntax.Import, path string) {
	imports := s.readLedger().Imports
	if imports[from.File.Path] == nil {
		imports[from.File.Path] = map[string]string{}
	}
	imports[from.File.Path][ledgerKey(i)] = path
}

func ledgerKey(i *syntax.Import) string {
	switch address, err := url.Parse(i.File.Text); {
	case i.Profile.Text != "":
		return "profile " + i.Profile.Text
	case i.Repository.Text != "":
		return "repository " + i.Repository.Text + " " + i.File.Text
	case err == nil && address.User != nil:
		address.User = nil
		return "file " + address.String()
	}
	return "file " + i.File.Text
}

// diskFile is a file that has been read, and its identity on disk.
type diskFile struct {
	path string
	info fs.FileInfo
}

func (s *Set) noteOnDisk(path string) {
	if len(s.options.ProfilePath) == 0 {
		return
	}
	if info, err := fs.Stat(s.files, path); err == nil {
		s.onDisk = append(s.onDisk, diskFile{path, info})
	}
}

// firstPathTo returns the path by which a file was first read. The profile path
// may overlap the package, and a file read twice would declare its types twice.
func (s *Set) firstPathTo(path string) string {
	if _, seen := s.byPath[path]; seen || len(s.onDisk) == 0 {
		return path
	}
	if info, err := fs.Stat(s.files, path); err == nil {
		root, _ := splitRoot(path)
		for _, known := range s.onDisk {
			if knownRoot, _ := splitRoot(known.path); knownRoot != root && os.SameFile(known.info, info) {
				return known.path
			}
		}
	}
	return path
}
