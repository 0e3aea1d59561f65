package namespace

import (
	"fmt"
	"sync"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/grammar"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// simpleProfile is decoded once, and never changed.
var simpleProfile = sync.OnceValue(func() *syntax.File {
	var diagnostics diag.List
	file := grammar.Decode("", []byte(normative.Profile), &diagnostics)
	if all := diagnostics.All(); len(all) > 0 {
		panic(fmt.Sprintf("the built-in profile is faulty: %v", all))
	}
	for name, units := range normative.Units() {
		file.Types = append(file.Types, &syntax.Type{Kind: syntax.DataKind, Name: syntax.Name{Text: name}, Units: units})
	}
	return file
})

func (s *Set) declareBuiltIn() {
	scope := &Scope{File: simpleProfile(), set: s}
	s.builtIn = make(map[key]*Declaration, 3*len(scope.File.Types))
	s.byFullName = make(map[key]*Declaration, len(scope.File.Types))
	for _, t := range scope.File.Types {
		d := &Declaration{Type: t, Scope: scope, FullName: t.Name.Text}
		s.byFullName[key{t.Kind, d.FullName}] = d
		for _, name := range append(normative.Aliases(d.FullName), d.FullName) {
			s.builtIn[key{t.Kind, name}] = d
		}
	}
}
