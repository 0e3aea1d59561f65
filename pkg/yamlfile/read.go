package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	yamlv4 "go.yaml.in/yaml/v4"
	"gopkg.in/yaml.v3"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Limits on one file.
const (
	// MaxSize is the most bytes that a file may have.
	MaxSize = 64 << 20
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
		diagnostics.Errorf(diag.LimitExceeded, &modelv1.Range{File: file, Line: 1, Column: 1},
			"the file is larger than %d MiB", MaxSize>>20)
		return nil
	}
	data = allowVersion12(bytes.TrimPrefix(data, []byte("\ufeff")))
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	root := &Node{file: file, start: position{1, 1}}
	for first := true; root != nil; first = false {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			reportSyntax(file, data, err, diagnostics)
			return nil
		}
		content := document.Content[0]
		if first {
			root = newBuilder(file, data, diagnostics).document(content)
		} else if content.Kind != yaml.ScalarNode || content.Value != "" {
			diagnostics.Errorf(diag.ExtraDocument, &modelv1.Range{File: file, Line: uint32(document.Line), Column: 1},
				"the file has more than one YAML document").Hintf(`remove the "---", or move what follows it to another file`)
			break
		}
	}
	return root
}

// allowVersion12 turns a "%YAML 1.2" directive, which the library refuses, into
// the 1.1 that it accepts. Only scalars differ, and those are read here.
func allowVersion12(data []byte) []byte {
	if !bytes.Contains(data, []byte("%YAML")) {
		return data
	}
	match := regexp.MustCompile(`\A(?:[ \t]*(?:[#%].*)?\r?\n)*?%YAML[ \t]+1\.2\s`).Find(data)
	if match == nil {
		return data
	}
	data = bytes.Clone(data)
	data[len(match)-2] = '1'
	return data
}

// reportSyntax reads the file again with a library that locates errors exactly.
func reportSyntax(file string, data []byte, cause error, diagnostics *diag.List) {
	at := &modelv1.Range{File: file, Line: 1, Column: 1}
	message := strings.TrimPrefix(cause.Error(), "yaml: ")
	var err error
	for decoder := yamlv4.NewDecoder(bytes.NewReader(data)); err == nil; {
		err = decoder.Decode(new(yamlv4.Node))
	}
	located, ok := errors.AsType[*yamlv4.LoadError](err)
	if ok && located.Mark.Line > 0 {
		at.Line, at.Column = uint32(located.Mark.Line), uint32(max(located.Mark.Column, 1))
		message = located.Message
	}
	finding := diagnostics.Errorf(diag.YAMLSyntax, at, "this is not valid YAML: %s", message)
	if ok && located.ContextMark.Line > 0 && located.ContextMark != located.Mark {
		context := located.ContextMark
		finding.Relatedf(&modelv1.Range{File: file, Line: uint32(context.Line), Column: uint32(max(context.Column, 1))},
			"%s that starts here", located.ContextMsg)
	}
}
