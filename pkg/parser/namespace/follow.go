package namespace

import (
	"cmp"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/grammar"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// follow loads what an import names. It returns nil after an error.
func (s *Set) follow(from *Scope, i *syntax.Import, depth int) *Scope {
	wanted := cmp.Or(i.Profile.Range, i.File.Range)
	switch {
	case i.File.Text == "" && i.Profile.Text == "":
		return nil
	case slices.Contains(normative.ProfileNames(), i.Profile.Text):
		s.usesAdditions = true
		return s.simple
	case from.File.Version1 && grammar.IsVersion(i.File.Text):
		// 1.3 section 3.6.8.2.4: the URI or alias of a version stands for its types.
		return s.simple
	}
	if recorded := s.recorded(from, i); recorded != "" {
		return s.load(recorded, wanted, depth)
	}
	var found string
	if i.Profile.Text != "" {
		found = s.findProfile(from, i.Profile)
	} else {
		found = s.findFile(from, i, depth)
	}
	if found == "" {
		return nil
	}
	loaded := s.firstPathTo(found)
	if isGathered(found) || loaded != found || s.options.LooseRoot != "" && (i.Repository.Given() || fromTop(i.File.Text)) {
		s.record(from, i, loaded)
	}
	return s.load(loaded, wanted, depth)
}

// findFile returns the path of the file that an import names, or "" after an error.
func (s *Set) findFile(from *Scope, i *syntax.Import, depth int) string {
	// A repository's URL is relative to the file that defines it.
	base, reference := from, i.File
	var user *url.Userinfo
	if i.Repository.Given() {
		r := from.repository(i.Repository)
		if r == nil || r.URL.Text == "" {
			return ""
		}
		base, reference.Text, user = r.scope, r.join(i.File.Text), r.user()
	}
	if !base.isFetched() && !isRemote(reference.Text) {
		if from.isFetched() {
			s.refuseLocal(reference)
			return ""
		}
		return s.findLocal(base, reference)
	}
	address := base.resolveURL(reference)
	if address == nil {
		return ""
	}
	address.User = cmp.Or(user, address.User)
	if !from.isFetched() {
		if matches := s.named(from.placesToSearch(), address.Path, from); len(matches) > 0 {
			return s.standIn(reference, matches)
		}
	}
	return s.fetch(address, reference, depth)
}

func (s *Set) findLocal(from *Scope, file syntax.Name) string {
	located, ok := from.locateLocal(file)
	if !ok {
		return ""
	}
	_, err := fs.Stat(s.files, located)
	if err == nil {
		return located
	}
	written, _ := localPath(file.Text)
	if !strings.Contains(path.Clean(written), "/") {
		if matches := s.named(from.placesToSearch(), written, from); len(matches) > 0 {
			return s.standIn(file, matches)
		}
	} else if matches := s.named(s.profilePath(), written, from); len(matches) > 0 {
		// A wrong folder within the package is a mistake, but the profile path has folders of its own.
		if len(matches) == 1 {
			s.diagnostics.Warnf(diag.Nonstandard, file.Range, "there is no file %q, so one of its name on the profile path is read", shown(located)).
				Relatedf(startOf(matches[0]), "this is the file").Hintf("import it as %q", path.Base(written))
			return matches[0]
		}
		return s.standIn(file, matches)
	}
	finding := s.reportUnreadable(located, file.Range, err)
	if matches := s.named(from.placesInPackage(), written, from); len(matches) == 1 {
		finding.Hintf("did you mean %q?", relative(from.File.Path, matches[0]))
	}
	return ""
}

// standIn returns the one file that has the name of a missing import, or "" if there are several.
func (s *Set) standIn(file syntax.Name, matches []string) string {
	name := path.Base(matches[0])
	if len(matches) > 1 {
		s.reportAmbiguous(file, matches, "several different files are named %q", name)
		return ""
	}
	s.diagnostics.Notef(diag.Extension, file.Range, "this import is found by its file name, %q, and not where it says", name).
		Relatedf(startOf(matches[0]), "this is the file")
	return matches[0]
}

func (s *Set) reportAmbiguous(wanted syntax.Name, matches []string, format, name string) {
	const mostShown = 5
	finding := s.diagnostics.Errorf(diag.AmbiguousImport, wanted.Range, format, name).
		Hintf("import one by its path, or leave only one where Tutti looks")
	for _, match := range matches[:min(len(matches), mostShown)] {
		finding.Relatedf(startOf(match), "this is one")
	}
}
