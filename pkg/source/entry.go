package source

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

const (
	metadataFolder = "TOSCA-Metadata"
	metadataFile   = "TOSCA.meta"
	entryKey       = "Entry-Definitions"
	// maxScanned is how much of a file is read in the search for the entry.
	maxScanned    = 16 << 20
	byteOrderMark = "\ufeff"
)

// findEntry returns the main TOSCA file of a folder or CSAR.
func findEntry(files fs.FS) (string, error) {
	// TOSCA 2.0 allows the metadata at the top as well.
	for _, name := range []string{path.Join(metadataFolder, metadataFile), metadataFile} {
		metadata, err := readHead(files, name, maxScanned)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		return declaredEntry(files, name, string(metadata))
	}
	return soleTemplate(files)
}

func declaredEntry(files fs.FS, name, metadata string) (string, error) {
	for line := range strings.Lines(strings.TrimPrefix(metadata, byteOrderMark)) {
		key, declared, _ := strings.Cut(line, ":")
		if !strings.EqualFold(strings.TrimSpace(key), entryKey) {
			continue
		}
		declared = strings.Trim(declared, " \t\r\n\"")
		entry := path.Clean(declared)
		if info, err := fs.Stat(files, entry); err != nil || !info.Mode().IsRegular() {
			return "", fault.Newf(fault.ErrInvalid, "%s gives %q as its %s, and the package has no such file", name, declared, entryKey)
		}
		return entry, nil
	}
	return "", fault.Newf(fault.ErrInvalid, "%s has no %s line to name the main TOSCA file", name, entryKey)
}

// soleTemplate narrows down the files at the top until one is left.
func soleTemplate(files fs.FS) (string, error) {
	top, err := fs.ReadDir(files, ".")
	if err != nil {
		return "", err
	}
	var candidates []string
	for _, entry := range top {
		name := entry.Name()
		if !slices.Contains([]string{".yaml", ".yml", ".json", ".tosca"}, strings.ToLower(path.Ext(name))) || name[0] == '.' {
			continue
		}
		if info, err := fs.Stat(files, name); err == nil && info.Mode().IsRegular() {
			candidates = append(candidates, name)
		}
	}
	if len(candidates) == 1 {
		return candidates[0], nil
	}
	var definitions, topologies []string
	for _, name := range candidates {
		text, err := readHead(files, name, maxScanned)
		if err != nil {
			return "", err
		}
		if !hasTopKey(text, "tosca_definitions_version") {
			continue
		}
		definitions = append(definitions, name)
		if hasTopKey(text, "topology_template") || hasTopKey(text, "service_template") {
			topologies = append(topologies, name)
		}
	}
	if len(topologies) > 0 {
		definitions = topologies
	}
	switch len(definitions) {
	case 0:
		return "", fault.Newf(fault.ErrInvalid, "there is no %s/%s, and no TOSCA file at the top", metadataFolder, metadataFile)
	case 1:
		return definitions[0], nil
	}
	return "", fault.Newf(fault.ErrInvalid, "the main TOSCA file could be any of %s; name one, or give it as %s in %s/%s",
		strings.Join(definitions, ", "), entryKey, metadataFolder, metadataFile)
}

// hasTopKey looks at the text and not its syntax, so that a template with a
// mistake in it is still found, and the parser can say what the mistake is.
func hasTopKey(text []byte, key string) bool {
	text = bytes.TrimPrefix(text, []byte(byteOrderMark))
	return bytes.HasPrefix(text, []byte(key)) || bytes.Contains(text, []byte("\n"+key)) || bytes.Contains(text, []byte(`"`+key+`"`))
}
