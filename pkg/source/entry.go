package source

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// maxScanned is how much of the files at the top is read in the search for the entry.
const maxScanned = 256 << 20

// findEntry finds the main TOSCA file of a folder or CSAR, or reports why there is none.
func (s *Source) findEntry(diagnostics *diag.List) error {
	found, err := s.metaFiles()
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		return s.findSoleTemplate(diagnostics)
	case len(found) > 1:
		diagnostics.Errorf(diag.InvalidPackage, &modelv1.Range{File: found[1]}, "a package may have only one %s, and there is also %s", metadataFile, found[0])
		return nil
	case found[0] != metadataPath && found[0] != metadataFile:
		diagnostics.Warnf(diag.Nonstandard, &modelv1.Range{File: found[0]}, "the standard spells this file's name as %s", metadataPath)
	}
	data, err := readHead(s.Files, found[0], MaxMetaSize+1)
	if err != nil {
		return err
	}
	if s.meta = parseMeta(found[0], data, diagnostics); s.meta == nil {
		return nil
	}
	for _, name := range s.meta.others() {
		s.Others = append(s.Others, s.declaredFile(othersKey, name, diagnostics))
		if diagnostics.Errors() > 0 {
			break
		}
	}
	switch entry := strings.Trim(s.meta.standard[entryKey].value(), `"`); {
	case entry != "":
		s.Entry = s.declaredFile(entryKey, entry, diagnostics)
	case s.meta.standard[csarVersionKey].value() == "2.0":
		// 2.0 section 17.1 makes the key optional.
		return s.findSoleTemplate(diagnostics)
	default:
		finding := diagnostics.Errorf(diag.NoEntry, s.meta.start(), "there is no %s line to name the main TOSCA file", entryKey)
		for _, field := range s.meta.blocks[0] {
			if _, near := diag.Nearest(field.key, slices.Values([]string{entryKey})); near {
				finding.Relatedf(field.keyAt, "did you mean %q here?", entryKey)
				break
			}
		}
	}
	return nil
}

// metaFiles looks for TOSCA.meta, in any letter case, in its folder and at the top (2.0 section 17.1).
func (s *Source) metaFiles() (found []string, err error) {
	folders := []string{"."}
	for i := 0; i < len(folders); i++ {
		entries, err := fs.ReadDir(s.Files, folders[i])
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			switch name := path.Join(folders[i], entry.Name()); {
			case strings.EqualFold(name, metadataFolder):
				if info, err := fs.Stat(s.Files, name); err == nil && info.IsDir() {
					folders = append(folders, name)
				}
			case strings.EqualFold(entry.Name(), metadataFile) && isRegular(s.Files, name):
				found = append(found, name)
			}
		}
	}
	return found, nil
}

// declaredFile finds a file that TOSCA.meta names.
func (s *Source) declaredFile(key, declared string, diagnostics *diag.List) string {
	at := s.meta.standard[key].valueAt
	name := path.Clean(strings.TrimLeft(strings.ReplaceAll(declared, `\`, "/"), "/"))
	if !fs.ValidPath(name) {
		diagnostics.Errorf(diag.OutsidePackage, at, "%q is outside the package", declared)
		return ""
	}
	if name = Respell(s.Files, name); isRegular(s.Files, name) {
		return name
	}
	diagnostics.Errorf(diag.UnreadableFile, at, "%s names %q, and the package has no such file", key, declared).
		Suggest(name, func(yield func(string) bool) {
			// A folder that cannot be listed only has nothing to suggest.
			_ = fs.WalkDir(s.Files, ".", func(other string, _ fs.DirEntry, _ error) error {
				if mayBeTemplate(other) && !yield(other) {
					return fs.SkipAll
				}
				return nil
			})
		})
	return ""
}

// findSoleTemplate narrows down the files at the top until one is left.
func (s *Source) findSoleTemplate(diagnostics *diag.List) error {
	top, err := fs.ReadDir(s.Files, ".")
	if err != nil {
		return err
	}
	var candidates []string
	for _, entry := range top {
		if mayBeTemplate(entry.Name()) && isRegular(s.Files, entry.Name()) {
			candidates = append(candidates, entry.Name())
		}
	}
	definitions, topologies := candidates, []string(nil)
	if len(candidates) > 1 {
		if definitions, topologies, err = s.classify(candidates); errors.Is(err, errTooMuchToScan) {
			diagnostics.Errorf(diag.LimitExceeded, wholePackage(), "the YAML files at the top hold more than %d MiB", maxScanned>>20).
				Hintf("give the main file as %s in %s", entryKey, metadataPath)
			return nil
		} else if err != nil {
			return err
		}
	}
	if candidates = definitions; len(topologies) > 0 {
		candidates = topologies
	}
	switch len(candidates) {
	case 0:
		diagnostics.Errorf(diag.NoEntry, wholePackage(), "there is no %s, and no TOSCA file at the top", metadataPath)
	case 1:
		if s.Entry = candidates[0]; s.Archive && s.meta == nil {
			return s.checkBareArchive(len(definitions), diagnostics)
		}
	default:
		diagnostics.Errorf(diag.NoEntry, wholePackage(), "the main TOSCA file could be any of %s", strings.Join(candidates, ", ")).
			Hintf("name one, or give it as %s in %s", entryKey, metadataPath)
	}
	return nil
}

var errTooMuchToScan = errors.New("too much to scan")

// classify picks out the TOSCA files, and those of them that have a topology.
func (s *Source) classify(names []string) (definitions, topologies []string, err error) {
	room := int64(maxScanned)
	for _, name := range names {
		if info, err := fs.Stat(s.Files, name); err == nil {
			room -= info.Size()
		}
	}
	if room < 0 {
		return nil, nil, errTooMuchToScan
	}
	for _, name := range names {
		text, err := s.readText(name)
		if err != nil {
			return nil, nil, err
		}
		if hasTopKey(text, "tosca_definitions_version") {
			definitions = append(definitions, name)
			if hasTopKey(text, "topology_template") || hasTopKey(text, "service_template") {
				topologies = append(topologies, name)
			}
		}
	}
	return definitions, topologies, nil
}

// checkBareArchive applies the rules for a CSAR without TOSCA.meta (1.3 section 6.3, 2.0 section 17.3).
func (s *Source) checkBareArchive(definitions int, diagnostics *diag.List) error {
	text, err := s.readText(s.Entry)
	if err != nil {
		return err
	}
	at := &modelv1.Range{File: s.Entry}
	// The pattern is well formed.
	if misplaced, _ := fs.Glob(s.Files, "*/"+metadataFile); len(misplaced) > 0 {
		diagnostics.Warnf(diag.InvalidPackage, &modelv1.Range{File: misplaced[0]}, "this file is not read: its folder must be named %s", metadataFolder)
	}
	if definitions > 1 {
		diagnostics.Warnf(diag.Nonstandard, at, "a CSAR without %s should have one TOSCA file at its top; this is the only one with a topology", metadataFile)
	}
	const advice = "`tutti package` makes a CSAR that has one"
	switch version := toscaVersion(text); {
	case strings.HasSuffix(version, "yaml_1_0"), strings.HasSuffix(version, "yaml_1_0_0"), strings.HasSuffix(version, "yaml/1.0"):
		diagnostics.Errorf(diag.InvalidPackage, at, "a CSAR of TOSCA 1.0 must have %s", metadataPath).Hintf(advice)
	case strings.Contains(version, "simple") && (!strings.Contains(text, "template_name") || !strings.Contains(text, "template_version")):
		diagnostics.Warnf(diag.Nonstandard, at, "in a CSAR without %s, the main file's metadata should give template_name and template_version", metadataFile).Hintf(advice)
	}
	return nil
}

func isRegular(files fs.FS, name string) bool {
	info, err := fs.Stat(files, name)
	return err == nil && info.Mode().IsRegular()
}

func wholePackage() *modelv1.Range { return &modelv1.Range{File: "."} }
