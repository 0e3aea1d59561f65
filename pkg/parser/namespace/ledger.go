package namespace

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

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
