package parser_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/parser/grammar"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

const header = "tosca_definitions_version: tosca_simple_yaml_1_3\n"

func parse(source string) parser.Result { return parseFiles(map[string]string{"main.yaml": source}) }

// parseFiles reads main.yaml.
func parseFiles(texts map[string]string) parser.Result {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return parser.Parse(files, "main.yaml", parser.Options{})
}

// Built-in types are linked only when used, so nothing else would find a fault in one.
func TestEveryBuiltInTypeLinks(t *testing.T) {
	var diagnostics diag.List
	set := namespace.Load(fstest.MapFS{"main.yaml": {Data: []byte(header)}}, "main.yaml", namespace.Options{}, &diagnostics)
	linker := link.New(set, &diagnostics)
	var types []*syntax.Type
	for _, text := range []string{normative.Profile, normative.Examples, normative.Docker, normative.Cloud} {
		types = append(types, grammar.Decode("", []byte(text), &diagnostics).Types...)
	}
	for _, declared := range types {
		fullName := declared.Name.Text
		if got := linker.Type(declared.Kind, fullName).GetName(); got != fullName {
			t.Errorf("%s links as %q", fullName, got)
		}
		for _, alias := range normative.Aliases(fullName) {
			if got := set.Entry.Lookup(declared.Kind, normative.Prefix+alias).FullName; got != fullName {
				t.Errorf("%s means %s, want %s", alias, got, fullName)
			}
		}
	}
	if all := diag.Grade(diagnostics.All(), false); len(all) > 0 {
		t.Error(all)
	}
}

func TestWordPress(t *testing.T) {
	archive, err := zip.OpenReader("../../../shared/corpus/tosca-parser/data/CSAR/csar_wordpress.zip")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the corpus is not at ../shared")
	} else if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	result := parser.Parse(archive, "Definitions/tosca_single_instance_wordpress.yaml", parser.Options{})
	if len(result.Diagnostics) > 0 {
		t.Fatal(result.Diagnostics)
	}
	if len(result.Template.Nodes) != 5 || len(result.Artifacts) != 8 || !slices.Contains(result.Artifacts, "Scripts/WordPress/install.sh") {
		t.Errorf("got %d nodes, and artifacts %v", len(result.Template.Nodes), result.Artifacts)
	}
	if inputs := result.Template.Inputs; !inputs["db_pwd"].Sensitive || inputs["db_user"].Sensitive {
		t.Errorf("the wrong inputs are sensitive: %v", inputs)
	}
}

// checkVerdict holds that any file gives either a template or a located error.
func checkVerdict(t *testing.T, source string) {
	t.Helper()
	result := parse(source)
	if diag.HasErrors(result.Diagnostics) == (result.Template != nil) {
		t.Errorf("template %t, with %v, for:\n%s", result.Template != nil, result.Diagnostics, source)
	}
	for _, d := range result.Diagnostics {
		if d.Range.GetLine() == 0 {
			t.Errorf("%v has no position, for:\n%s", d, source)
		}
	}
}

// TestWrongShapes puts a value of each shape in each place of the valid templates.
func TestWrongShapes(t *testing.T) {
	paths, _ := filepath.Glob("testdata/normalized/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		var root yaml.Node
		if err != nil || yaml.Unmarshal(archive.Files[0].Data, &root) != nil {
			t.Fatalf("cannot read %s: %v", path, err)
		}
		var mutate func(*yaml.Node)
		mutate = func(parent *yaml.Node) {
			for i, child := range parent.Content {
				if parent.Kind == yaml.MappingNode && i%2 == 0 {
					continue
				}
				for _, wrong := range []*yaml.Node{{Kind: yaml.ScalarNode, Value: "~"}, {Kind: yaml.ScalarNode, Value: "x"}, {Kind: yaml.SequenceNode}, {Kind: yaml.MappingNode}} {
					parent.Content[i] = wrong
					source, _ := yaml.Marshal(&root)
					checkVerdict(t, string(source))
				}
				parent.Content[i] = child
				mutate(child)
			}
		}
		mutate(&root)
	}
}

func wide(nodes int) string {
	var source strings.Builder
	source.WriteString(header + `node_types:
  App:
    derived_from: SoftwareComponent
    properties:
      port: { type: integer, constraints: [in_range: [1024, 65535]] }
      url: { type: string }
topology_template:
  inputs:
    domain: { type: string }
  node_templates:
    server: { type: Compute }
`)
	for i := range nodes {
		fmt.Fprintf(&source, `    app%d:
      type: App
      properties:
        port: 8080
        url: { concat: ["https://", { get_input: domain }] }
      requirements:
        - host: server
`, i)
	}
	return source.String()
}

// BenchmarkParse sets parsing beside its floor, a bare read of the same YAML.
func BenchmarkParse(b *testing.B) {
	for _, nodes := range []int{1, 10_000} {
		source := wide(nodes)
		b.Run(fmt.Sprintf("%d/parse", nodes), func(b *testing.B) {
			for b.Loop() {
				if result := parse(source); result.Template == nil {
					b.Fatal(result.Diagnostics)
				}
			}
		})
		b.Run(fmt.Sprintf("%d/yaml", nodes), func(b *testing.B) {
			for b.Loop() {
				if err := yaml.Unmarshal([]byte(source), new(yaml.Node)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
