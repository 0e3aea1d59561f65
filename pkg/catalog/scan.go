package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/grammar"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Candidate is a file, a folder or a CSAR on disk that seems to have substitution mappings.
type Candidate struct {
	Path string
	// written holds the node types of its mappings, as its files name them.
	written []string
}

// Scan finds the candidates under a folder, without following any import. What it
// cannot look into gets a warning, since nothing says that it is not needed.
func Scan(folder string, diagnostics *diag.List) (candidates []Candidate, err error) {
	paths, err := source.Find(folder)
	if err != nil {
		return nil, fmt.Errorf("search the catalog %s: %w", folder, err)
	}
	for _, path := range paths {
		opened, err := source.Open(path)
		if err != nil {
			diagnostics.Warnf(diag.FileLeftOut, &modelv1.Range{File: strings.ToValidUTF8(path, "\ufffd")},
				"left out of the catalog: %s", strings.TrimPrefix(err.Error(), path+": "))
			continue
		}
		candidate := Candidate{Path: path}
		for name, text := range opened.Mentions("substitution_mappings") {
			candidate.written = append(candidate.written, writtenTypes(name, text)...)
		}
		if len(candidate.written) > 0 {
			candidates = append(candidates, candidate)
		}
		if err := opened.Close(); err != nil {
			return nil, err
		}
	}
	return candidates, nil
}

// writtenTypes falls back on the text of a file that is too faulty to decode, so
// that whoever needs its template is told of the fault.
func writtenTypes(name, text string) (written []string) {
	file := grammar.Decode(name, []byte(text), &diag.List{})
	if file != nil && file.Topology != nil && file.Topology.Substitution != nil {
		return []string{file.Topology.Substitution.NodeType.Text}
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n,{}\"'", r) })
	for i, word := range words[:len(words)-1] {
		if word == "node_type:" {
			written = append(written, words[i+1])
		}
	}
	return written
}

// MayMeet reports whether the candidate could offer one of some node types, given by
// their full names. Only a parse can tell what profile a name belongs to.
func (c Candidate) MayMeet(needs []string) bool {
	for _, fullName := range needs {
		declared, _, _ := strings.Cut(fullName, "@")
		for _, name := range append(normative.Aliases(fullName), declared) {
			names := func(written string) bool { return written == name || strings.HasSuffix(written, ":"+name) }
			if slices.ContainsFunc(c.written, names) {
				return true
			}
		}
	}
	return false
}
