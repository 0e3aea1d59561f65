package namespace

import (
	"maps"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// addRepositories gives all files one set of names. Several may define the same repository.
func (s *Set) addRepositories(file *syntax.File) {
	for _, r := range file.Repositories {
		if first := s.repositories[r.Name.Text]; first == nil {
			s.repositories[r.Name.Text] = r
		} else if first.URL != r.URL {
			s.diagnostics.Errorf(diag.DuplicateName, r.Name.Range, "repository %q is defined twice, with different URLs", r.Name.Text).
				Relatedf(first.Name.Range, "it is first defined here")
		}
	}
}

// CheckRepository reports a name that no repository has.
func (s *Scope) CheckRepository(name syntax.Name) bool {
	known := s.set.repositories[name.Text] != nil
	if !known && name.Text != "" && !s.Incomplete() {
		s.set.diagnostics.Errorf(diag.UnknownRepository, name.Range, "there is no repository %q", name.Text).
			Suggest(name.Text, maps.Keys(s.set.repositories))
	}
	return known
}
