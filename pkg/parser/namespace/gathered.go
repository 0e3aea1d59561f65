package namespace

import (
	"encoding/json"
	"strconv"
	"strings"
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
