package namespace

import (
	"crypto/sha256"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/grammar"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// headSize is how far into a file its version must be, for it to be found as a profile.
const headSize = 16 << 10

// place is folders that are searched as one: none of them outranks another.
type place []listingKey

type listingKey struct {
	folder    string
	recursive bool
}

// listing is the files of a folder. It is made when the folder is first searched.
type listing struct {
	paths  []string
	byName map[string][]string
	// byProfile is nil until a profile is looked for, as it takes reading the files.
	byProfile map[string][]string
}

// placesToSearch lists where this file's imports are looked for, the nearest first.
func (s *Scope) placesToSearch() []place {
	return append(s.placesInPackage(), s.set.profilePath()...)
}

func (s *Scope) placesInPackage() []place {
	places := []place{{{folder: path.Dir(s.File.Path)}}, {{folder: s.set.entryFolder()}}}
	if s.set.options.LooseRoot == "" {
		places = append(places, place{{folder: ".", recursive: true}})
	}
	return places
}

func (s *Set) profilePath() []place {
	var all place
	for _, folder := range s.options.ProfilePath {
		all = append(all, listingKey{folder: folder, recursive: true})
	}
	return []place{all}
}

func (s *Set) list(k listingKey) *listing {
	if known := s.listings[k]; known != nil {
		return known
	}
	l := &listing{byName: map[string][]string{}}
	s.listings[k] = l
	// A folder that cannot be read offers nothing, and the import is reported as not found.
	_ = fs.WalkDir(s.files, k.folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == k.folder:
		case entry.IsDir() && (!k.recursive || entry.Name()[0] == '.' || entry.Name() == "__MACOSX" || name+"/" == gatheredFolder):
			return fs.SkipDir
		case s.isFile(name, entry):
			l.paths = append(l.paths, name)
			l.byName[entry.Name()] = append(l.byName[entry.Name()], name)
		}
		return nil //nolint:nilerr // The rest is still searched.
	})
	return l
}

func (s *Set) isFile(name string, entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeSymlink {
		return entry.Type().IsRegular()
	}
	info, err := fs.Stat(s.files, name)
	return err == nil && info.Mode().IsRegular()
}

func (s *Set) profiles(k listingKey) map[string][]string {
	l := s.list(k)
	if l.byProfile != nil {
		return l.byProfile
	}
	l.byProfile = map[string][]string{}
	for _, name := range l.paths {
		data, err := s.read(name, headSize)
		if err != nil || !grammar.IsTOSCA(data) {
			continue
		}
		if len(data) == headSize {
			data, _ = s.read(name, yamlfile.MaxSize)
		}
		if profile := grammar.ProfileName(data); profile != "" {
			l.byProfile[profile] = append(l.byProfile[profile], name)
		}
	}
	return l.byProfile
}

// named returns the files that have the last name in a path, from the first
// place that has any. Of several, those that share the most folders with the path are kept.
func (s *Set) named(places []place, wanted string, importer *Scope) []string {
	for _, p := range places {
		var best []string
		most := 0
		for _, k := range p {
			for _, name := range s.list(k).byName[path.Base(wanted)] {
				switch shared := sharedEnding(shown(name), wanted); {
				case shared < most || slices.Contains([]string{importer.File.Path, s.Paths[0]}, s.firstPathTo(name)):
				case shared > most:
					best, most = []string{name}, shared
				default:
					best = append(best, name)
				}
			}
		}
		if len(best) > 0 {
			return s.distinct(best)
		}
	}
	return nil
}

// sharedEnding counts the names that two paths end with alike.
func sharedEnding(a, b string) int {
	x, y := strings.Split(a, "/"), strings.Split(b, "/")
	n := 0
	for n < min(len(x), len(y)) && x[len(x)-1-n] == y[len(y)-1-n] {
		n++
	}
	return n
}

// distinct drops each file that is a copy of an earlier one.
func (s *Set) distinct(paths []string) []string {
	if len(paths) == 1 {
		return paths
	}
	seen := map[[sha256.Size]byte]bool{}
	return slices.DeleteFunc(paths, func(name string) bool {
		data, err := s.read(name, yamlfile.MaxSize)
		hash := sha256.Sum256(data)
		copied := err == nil && seen[hash]
		seen[hash] = true
		return copied
	})
}

// findProfile returns the path of a profile's main file, or "" after an error.
func (s *Set) findProfile(from *Scope, profile syntax.Name) string {
	known := normative.ProfileNames()
	for _, p := range from.placesToSearch() {
		var matches []string
		for _, k := range p {
			matches = append(matches, s.profiles(k)[profile.Text]...)
			known = slices.AppendSeq(known, maps.Keys(s.profiles(k)))
		}
		switch matches = s.distinct(s.outermost(matches)); len(matches) {
		case 0:
		case 1:
			return matches[0]
		default:
			s.reportAmbiguous(profile, matches, "several different files declare the profile %q", profile.Text)
			return ""
		}
	}
	slices.Sort(known)
	s.diagnostics.Errorf(diag.UnknownProfile, profile.Range, "there is no profile %q", profile.Text).
		Hintf("give the folder that holds it with --profile-path").Suggest(profile.Text, slices.Values(known))
	return ""
}

// outermost drops the files that another of them imports, since each file of a
// profile may repeat its name (2.0 section 6.7.1).
func (s *Set) outermost(paths []string) []string {
	if len(paths) < 2 {
		return paths
	}
	inner := map[string]bool{}
	for _, name := range paths {
		data, _ := s.read(name, yamlfile.MaxSize)
		file := grammar.Decode(name, data, &diag.List{})
		if file == nil {
			continue
		}
		for _, i := range file.Imports {
			inner[(&Scope{File: file, set: s}).readings(i.File.Text)[0]] = true
		}
	}
	if outer := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return inner[name] }); len(outer) > 0 {
		return outer
	}
	return paths
}
