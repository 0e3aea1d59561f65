package namespace

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// repository is a definition with the file that has it.
type repository struct {
	*syntax.Repository
	scope *Scope
}

// join returns the URL or path of a file in the repository.
func (r *repository) join(file string) string {
	if base, err := url.Parse(r.URL.Text); err == nil && isRemote(r.URL.Text) {
		return artifact.InRepository(base, file).String()
	}
	return strings.TrimSuffix(r.URL.Text, "/") + "/" + strings.TrimLeft(file, "/")
}

// user returns the credential as a login, if it is written out as one (1.3 section 5.3.6).
func (r *repository) user() *url.Userinfo {
	field := func(name string) string { return value.Lookup(r.Credential, name).GetText() }
	switch user, password, joined := strings.Cut(field("token"), ":"); {
	case field("token_type") == "basic_auth" && joined:
		return url.UserPassword(user, password)
	case field("user") != "" && field("token") != "":
		return url.UserPassword(field("user"), field("token"))
	}
	return nil
}

// Repository returns the full name of the repository that a name means in this
// file. It reports a name that none has, and returns it as it is.
func (s *Scope) Repository(name syntax.Name) string {
	if r := s.repository(name); r != nil {
		return s.set.RepositoryName(r.Repository)
	}
	return name.Text
}

// RepositoryName returns a repository's name. Where another with a different URL has that, it is "name@file".
func (s *Set) RepositoryName(r *syntax.Repository) string { return s.repositories[r] }

// repository is used while imports are still being followed, so it keeps no view.
func (s *Scope) repository(name syntax.Name) *repository {
	from := []*Scope{s}
	if s.File.Version1 {
		// A 1.x file often counts on another to define what it uses.
		from = append(from, s.set.Scopes...)
	}
	visited := map[visit]bool{}
	for _, scope := range from {
		if r := scope.findRepository(name.Text, visited); r != nil {
			return r
		}
	}
	if name.Text != "" && !s.Incomplete() {
		var names []string
		for v := range visited {
			for _, r := range v.scope.File.Repositories {
				names = append(names, strings.TrimSuffix(name.Text, v.name)+r.Name.Text)
			}
		}
		slices.Sort(names)
		s.set.diagnostics.Errorf(diag.UnknownRepository, name.Range, "there is no repository %q", name.Text).
			Suggest(name.Text, slices.Values(names))
	}
	return nil
}

func (s *Scope) findRepository(name string, visited map[visit]bool) *repository {
	if visited[visit{s, name}] {
		return nil
	}
	visited[visit{s, name}] = true
	for _, r := range s.File.Repositories {
		if r.Name.Text == name {
			return &repository{r, s}
		}
	}
	for _, i := range s.imports {
		if rest, ok := strings.CutPrefix(name, i.prefix+":"); ok || i.prefix == "" {
			if r := i.scope.findRepository(rest, visited); r != nil {
				return r
			}
		}
	}
	return nil
}

// nameRepositories gives each a full name, and reports two of one name in one namespace.
func (s *Set) nameRepositories() {
	s.repositories = map[*syntax.Repository]string{}
	first := map[string]*syntax.Repository{}
	repeated := false
	for _, scope := range s.Scopes {
		for _, r := range scope.File.Repositories {
			name := r.Name.Text
			if known := first[name]; known == nil {
				first[name] = r
			} else if repeated = true; known.URL.Text != r.URL.Text {
				name += "@" + scope.origin()
			}
			s.repositories[r] = name
		}
	}
	if repeated {
		for within := range s.namespaces {
			s.checkRepositories(within)
		}
	}
}

// checkRepositories applies 2.0 section 6.8.4. Several 1.x files may define the same repository.
func (s *Set) checkRepositories(within *view) {
	first := map[string]*syntax.Repository{}
	for _, scope := range within.scopes {
		for _, r := range scope.File.Repositories {
			switch known := first[r.Name.Text]; {
			case known == nil:
				first[r.Name.Text] = r
			case known.URL.Text != r.URL.Text:
				s.diagnostics.Errorf(diag.DuplicateName, r.Name.Range, "repository %q is defined twice, with different URLs", r.Name.Text).
					Relatedf(known.Name.Range, "it is first defined here")
			case !scope.File.Version1:
				s.diagnostics.Errorf(diag.DuplicateName, r.Name.Range, "repository %q is defined twice", r.Name.Text).
					Relatedf(known.Name.Range, "it is first defined here")
			}
		}
	}
}
