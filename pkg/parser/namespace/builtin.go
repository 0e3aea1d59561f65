package namespace

import (
	"fmt"
	"sync"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/grammar"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

type builtIns struct{ normative, examples, additions *syntax.File }

// builtInFiles are decoded once, and never changed.
var builtInFiles = sync.OnceValue(func() builtIns {
	files := builtIns{decodeBuiltIn(normative.Profile), decodeBuiltIn(normative.Examples), decodeBuiltIn(normative.Additions)}
	for name, units := range normative.Units() {
		files.normative.Types = append(files.normative.Types, &syntax.Type{Kind: syntax.DataKind, Name: syntax.Name{Text: name}, Units: units})
	}
	return files
})

func decodeBuiltIn(text string) *syntax.File {
	var diagnostics diag.List
	file := grammar.Decode("", []byte(text), &diagnostics)
	if all := diagnostics.All(); len(all) > 0 {
		panic(fmt.Sprintf("a built-in profile is faulty: %v", all))
	}
	return file
}

func (s *Set) declareBuiltIn() {
	files := builtInFiles()
	s.builtIn = make(map[key]*Declaration, 3*len(files.normative.Types))
	s.byFullName = make(map[key]*Declaration, 2*len(files.normative.Types))
	for _, t := range files.normative.Types {
		s.addBuiltIn(&Declaration{Type: t, Scope: s.simple, FullName: t.Name.Text})
	}
	for _, t := range files.examples.Types {
		s.addBuiltIn(&Declaration{Type: t, Scope: s.simple, FullName: t.Name.Text, replaceable: true})
	}
	if s.usesAdditions {
		for _, t := range files.additions.Types {
			original := s.byFullName[key{t.Kind, t.Name.Text}]
			original.Restatements = append(original.Restatements, &Declaration{Type: t, Scope: s.simple, FullName: original.FullName})
		}
	}
}

func (s *Set) addBuiltIn(d *Declaration) {
	s.byFullName[key{d.Kind, d.FullName}] = d
	for _, name := range append(normative.Aliases(d.FullName), d.FullName) {
		s.builtIn[key{d.Kind, name}] = d
	}
}
