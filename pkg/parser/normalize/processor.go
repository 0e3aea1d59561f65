package normalize

import (
	"maps"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
)

// Processors returns those that a template's artifacts and implementations use, each once and in no order.
func Processors(linker *link.Linker, template *modelv1.Template) []*modelv1.Processor {
	if !linker.HasProcessors() {
		return nil
	}
	var all []*modelv1.Processor
	seen := map[*modelv1.Processor]bool{}
	visitor{onProcessor: func(p *modelv1.Processor) {
		if !seen[p] {
			seen[p], all = true, append(all, p)
		}
	}}.template(template)
	return all
}

// checkProcessors checks those that are nodes of this topology.
func (n *normalizer) checkProcessors() {
	for _, p := range Processors(n.scope.Linker, n.template) {
		if p.Template == "" && p.Node != "" && n.nodes[p.Node] == nil {
			n.diagnostics.Errorf(diag.UnknownNode, p.Range, "there is no node template %q to be the processor", p.Node).
				Suggest(p.Node, maps.Keys(n.nodes))
		}
	}
}
