package parser_test

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/parser"
)

// FuzzTemplate reads a text archive as a package whose first file is the entry.
// Its seeds are the golden cases, and so cover every version and kind of import.
func FuzzTemplate(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(txtar.Format(&txtar.Archive{Files: archive.Files[:len(archive.Files)-1]}))
	}
	f.Add([]byte(`-- a.json --
{"tosca_definitions_version": "tosca_2_0", "imports": [{"url": "b.yaml", "namespace": "b"}],
 "service_template": {"node_templates": {"n": {"type": "b:T", "properties": {"p": {"$concat": ["a", "\/"]}}}}}}
-- b.yaml --
%YAML 1.2
---
tosca_definitions_version: tosca_2_0
dsl_definitions: {text: &text {type: string}}
node_types:
  T: {properties: {p: {<<: *text, validation: {$matches: [$value, "a.*"]}}}}
`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if bytes.Contains(data, []byte("-- --")) {
			t.Skip("txtar.Parse panics on this marker")
		}
		archive := txtar.Parse(data)
		if len(archive.Files) == 0 || slices.ContainsFunc(archive.Files, func(file txtar.File) bool { return !fs.ValidPath(file.Name) }) {
			return
		}
		files := golden.FS(archive)
		result := parser.Parse(files, archive.Files[0].Name, parser.Options{})
		if (result.Template == nil) != diag.HasErrors(result.Diagnostics) {
			t.Fatalf("the result and its diagnostics disagree: %v", result.Diagnostics)
		}
		if _, err := proto.Marshal(result.Template); err != nil {
			t.Fatalf("the template cannot be sent: %v", err)
		}
		diag.AddSourceLines(result.Diagnostics, files)
		for _, d := range result.Diagnostics {
			if _, err := proto.Marshal(d); err != nil || d.GetRange().GetFile() == "" {
				t.Fatalf("malformed diagnostic %s: %v", diag.Renderer{}.Text(d), err)
			}
			diag.Renderer{}.Text(d)
		}
	})
}
