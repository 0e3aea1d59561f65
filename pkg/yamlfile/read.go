package yamlfile

import (
	"bytes"
	"regexp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/textfile"
)

// Limits on one file.
const (
	// MaxSize is the most bytes that a file may have.
	MaxSize = 64 << 20
	// MaxValues is how many entries and items a file may have, judged by its punctuation.
	MaxValues = 5_000_000
	// MaxDepth is how deeply lists and maps may nest, with aliases expanded.
	MaxDepth = 200
	// MaxExpansion is how many nodes aliases may add. Long text counts as several.
	MaxExpansion = 2_000_000
)

// Read returns the file's one document, which is null if the file is empty. It
// returns nil if the file is not YAML or is past a limit. After other errors,
// such as a repeated key, it returns the rest, so that checking can go on.
func Read(file string, data []byte, diagnostics *diag.List) *Node {
	if len(data) > MaxSize {
		diagnostics.Errorf(diag.LimitExceeded, &modelv1.Range{File: file},
			"the file is larger than %d MiB", MaxSize>>20)
		return nil
	}
	data = allowVersion12(textfile.Decode(data))
	if len(data) > MaxValues && separators(data) > MaxValues {
		diagnostics.Errorf(diag.LimitExceeded, &modelv1.Range{File: file}, "the file has more than %d values", MaxValues)
		return nil
	}
	if content := readJSON(data); content != nil {
		return newBuilder(file, data, diagnostics).document(content)
	}
	documents, err := decode(data)
	if err != nil {
		reportSyntax(file, data, err, diagnostics)
		return nil
	}
	if len(documents) == 0 {
		return &Node{file: file, start: position{1, 1}}
	}
	root := newBuilder(file, data, diagnostics).document(documents[0].Content[0])
	if len(documents) > 1 && root != nil {
		diagnostics.Errorf(diag.ExtraDocument, &modelv1.Range{File: file, Line: uint32(documents[1].Line), Column: 1},
			"the file has more than one YAML document").Hintf(`remove the "---", or move what follows it to another file`)
	}
	return root
}

// allowVersion12 turns a "%YAML 1.2" directive, which the library refuses, into
// the 1.1 that it accepts. Only scalars differ, and those are read here.
func allowVersion12(data []byte) []byte {
	if !bytes.Contains(data, []byte("%YAML")) {
		return data
	}
	match := regexp.MustCompile(`\A(?:[ \t]*(?:[#%].*)?[\r\n])*?%YAML[ \t]+1\.2\s`).Find(data)
	if match == nil {
		return data
	}
	data = bytes.Clone(data)
	data[len(match)-2] = '1'
	return data
}

// separators counts what can start a value, before the library spends memory on each.
func separators(data []byte) (count int) {
	for _, mark := range []string{",", "[", "{", "- ", "-\n", "-\r", "?", ":"} {
		count += bytes.Count(data, []byte(mark))
	}
	return count
}
