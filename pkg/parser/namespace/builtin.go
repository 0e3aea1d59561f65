package namespace

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/grammar"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// builtInType is decoded when it is first used, and never changed. Decoding them
// all would take most of the time that a small template does.
type builtInType struct {
	key
	decode func() *syntax.Type
}

type builtIns struct {
	normative, examples, additions []builtInType
	// file is what they count as declared in.
	file *syntax.File
}

const builtInHeader = "tosca_definitions_version: tosca_simple_yaml_1_3\n"

var builtInTypes = sync.OnceValue(func() builtIns {
	types := builtIns{index(normative.Profile), index(normative.Examples), index(normative.Additions), decodeBuiltIn(builtInHeader)}
	types.examples = slices.Concat(types.examples, index(normative.Docker), index(normative.Cloud))
	for name, units := range normative.Units() {
		t := &syntax.Type{Kind: syntax.DataKind, Name: syntax.Name{Text: name}, Units: units}
		types.normative = append(types.normative, builtInType{key{t.Kind, name}, func() *syntax.Type { return t }})
	}
	return types
})

// index finds the types in one of package normative's files, which have a
// section at no indent and each of its types at two spaces.
func index(text string) (types []builtInType) {
	var section string
	var kind syntax.Kind
	for text != "" {
		line, _, _ := strings.Cut(text, "\n")
		from := text
		text = strings.TrimPrefix(text[len(line):], "\n")
		name, _, _ := strings.Cut(line, ":")
		if what, ok := strings.CutSuffix(name, "_types"); ok && !strings.ContainsAny(what, " #") {
			for section, kind = line, 0; kind.String() != what+" type"; {
				kind++
			}
		} else if strings.HasPrefix(name, "  tosca.") || strings.HasPrefix(name, "  tutti.") {
			for strings.HasPrefix(text, "   ") {
				_, text, _ = strings.Cut(text, "\n")
			}
			header, body := builtInHeader+section+"\n", from[:len(from)-len(text)]
			decode := sync.OnceValue(func() *syntax.Type { return decodeBuiltIn(header + body).Types[0] })
			types = append(types, builtInType{key{kind, strings.TrimSpace(name)}, decode})
		}
	}
	return types
}

func decodeBuiltIn(text string) *syntax.File {
	var diagnostics diag.List
	file := grammar.Decode("", []byte(text), &diagnostics)
	// Tutti's own types may use its extensions.
	all := diagnostics.All()
	if slices.ContainsFunc(all, func(d *modelv1.Diagnostic) bool { return d.GetCode() != string(diag.Extension) }) {
		panic(fmt.Sprintf("a built-in profile is faulty: %v", all))
	}
	return file
}

func (s *Set) declareBuiltIn() {
	types := builtInTypes()
	s.builtIn = make(map[key]*Declaration, 3*len(types.normative))
	s.byFullName = make(map[key]*Declaration, 2*len(types.normative))
	for _, t := range types.normative {
		s.addBuiltIn(t.kind, &Declaration{Scope: s.simple, FullName: t.name, decode: t.decode})
	}
	for _, t := range types.examples {
		s.addBuiltIn(t.kind, &Declaration{Scope: s.simple, FullName: t.name, decode: t.decode, replaceable: true})
	}
	if s.usesAdditions {
		for _, t := range types.additions {
			original := s.byFullName[t.key]
			original.Restatements = append(original.Restatements, &Declaration{Type: t.decode(), Scope: s.simple, FullName: t.name})
		}
	}
}

func (s *Set) addBuiltIn(kind syntax.Kind, d *Declaration) {
	s.byFullName[key{kind, d.FullName}] = d
	for _, name := range append(normative.Aliases(d.FullName), d.FullName) {
		s.builtIn[key{kind, name}] = d
	}
}

// decoded returns d, which may be nil, with its Type in place.
func (d *Declaration) decoded() *Declaration {
	if d != nil && d.Type == nil {
		d.Type = d.decode()
	}
	return d
}
