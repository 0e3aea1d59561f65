package parser

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/typeset"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// MaxSubtopologies is how many templates a package may use as processors.
const MaxSubtopologies = 32

// subtopologies holds each template that is a processor, by path. One that is still being parsed is nil.
type subtopologies map[string]*Result

// checkSubtopologies parses the templates that processors name, checks what is
// asked of them, and adds their files to the result, so that they travel with it.
func checkSubtopologies(files fs.FS, options Options, subs subtopologies, processors []*modelv1.Processor, result *Result, diagnostics *diag.List) {
	processors = slices.DeleteFunc(processors, func(p *modelv1.Processor) bool { return p.Template == "" })
	slices.SortFunc(processors, func(a, b *modelv1.Processor) int { return cmp.Compare(a.Template, b.Template) })
	for _, p := range processors {
		if sub := parseSubtopology(files, options, subs, p, result, diagnostics); sub != nil && sub.Template != nil {
			checkProcessor(p, sub.Template, diagnostics)
		}
	}
}

// parseSubtopology returns nil for a template that it has reported.
func parseSubtopology(files fs.FS, options Options, subs subtopologies, p *modelv1.Processor, result *Result, diagnostics *diag.List) *Result {
	sub, seen := subs[p.Template]
	switch _, err := fs.Stat(files, p.Template); {
	case err != nil:
		diagnostics.Errorf(diag.UnreadableFile, p.Range, "there is no file %q to be the processor", p.Template)
	case seen && sub == nil:
		diagnostics.Errorf(diag.ProcessorCycle, p.Range, "%q cannot be deployed without itself as a processor", p.Template)
	case seen:
	case len(subs) > MaxSubtopologies:
		diagnostics.Errorf(diag.LimitExceeded, p.Range, "at most %d templates may be processors", MaxSubtopologies)
	default:
		subs[p.Template] = nil
		sub = new(parse(files, p.Template, options, subs))
		subs[p.Template] = sub
		diagnostics.Add(sub.Diagnostics...)
		result.setArtifacts(slices.Concat(result.localArtifacts, sub.localArtifacts))
		for _, path := range sub.Definitions {
			if !slices.Contains(result.Definitions, path) {
				result.Definitions = append(result.Definitions, path)
			}
		}
	}
	return sub
}

func checkProcessor(p *modelv1.Processor, template *modelv1.Template, diagnostics *diag.List) {
	var nodes []string
	for _, node := range template.Nodes {
		nodes = append(nodes, node.Name)
	}
	if !slices.Contains(nodes, p.Node) {
		diagnostics.Errorf(diag.UnknownNode, p.Range, "%q has no node template %q", p.Template, p.Node).Suggest(p.Node, slices.Values(nodes))
	}
	checker := schema.Checker{Types: template.Types, Mode: schema.Lenient, Diagnostics: diagnostics}
	for name, v := range p.Inputs {
		if def := template.Inputs[name]; def == nil {
			diagnostics.Errorf(diag.UndeclaredInput, v.GetRange(), "%q has no input %q", p.Template, name).Suggest(name, maps.Keys(template.Inputs))
		} else if conformed := checker.Conform(v, def, "input "+strconv.Quote(name)); value.Sensitive(conformed) {
			// Only that template's definition could tell that this is a secret.
			p.Inputs[name], template.Secrets = conformed, append(template.Secrets, v.GetRange())
		}
	}
	for name, def := range template.Inputs {
		if def.Required && cmp.Or(p.Inputs[name], def.Value, def.Default) == nil {
			diagnostics.Errorf(diag.MissingInput, p.Range, "%q needs a value for input %q", p.Template, name).Relatedf(def.Range, "it is required here")
		}
	}
}

// join makes the subtopologies part of the entry's template, whose types,
// repositories, secrets and substitutes then serve them all.
func (s subtopologies) join(into *modelv1.Template, diagnostics *diag.List) {
	for _, path := range slices.Sorted(maps.Keys(s)) {
		if s[path] == nil || s[path].Template == nil {
			continue
		}
		from := s[path].Template
		into.Types = typeset.Merge(into.Types, from.Types, diagnostics)
		into.Secrets = append(into.Secrets, from.Secrets...)
		for name, repository := range from.Repositories {
			switch known := into.Repositories[name]; {
			case into.Repositories == nil:
				into.Repositories = map[string]*modelv1.Repository{name: repository}
			case known == nil:
				into.Repositories[name] = repository
			case !proto.Equal(known, repository):
				diagnostics.Errorf(diag.InvalidProcessor, repository.Range, "a template and its processor both define the repository %q", name).
					Relatedf(known.Range, "this is the other definition").Hintf("import one definition in both, or give them different names")
			}
		}
		for _, substitute := range from.Substitutes {
			same := func(known *modelv1.Template) bool { return known.Range.GetFile() == substitute.Range.GetFile() }
			if !slices.ContainsFunc(into.Substitutes, same) {
				into.Substitutes = append(into.Substitutes, substitute)
			}
		}
		from.Types, from.Repositories, from.Secrets, from.Substitutes = nil, nil, nil, nil
		into.Subtopologies = append(into.Subtopologies, from)
	}
}
