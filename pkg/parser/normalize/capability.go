package normalize

import (
	"cmp"
	"maps"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// defaultCapabilities returns the capabilities that have defaults, and names those that need more.
func defaultCapabilities(t *modelv1.Type) (defaults map[string]*modelv1.Capability, demanding []string) {
	defaults = map[string]*modelv1.Capability{}
	for name, definition := range t.Capabilities {
		c := &modelv1.Capability{Properties: link.Defaults(definition.Properties), Attributes: link.Defaults(definition.Attributes)}
		if len(c.Properties)+len(c.Attributes) > 0 {
			defaults[name] = c
		}
		if definition.Type != "" && link.Missing(definition.Properties, c.Properties) != nil {
			demanding = append(demanding, name)
		}
	}
	return defaults, demanding
}

func (n *normalizer) capabilities(base *nodeBase, assignments []*syntax.Capability) map[string]*modelv1.Capability {
	if len(assignments) == 0 {
		return base.capabilities
	}
	all := maps.Clone(base.capabilities)
	for _, a := range assignments {
		name := a.Name.Text
		if base.of.Capabilities[name] == nil {
			n.diagnostics.Errorf(diag.UnknownCapability, a.Name.Range, "%q has no capability %q", base.of.Name, name).
				Suggest(name, maps.Keys(base.of.Capabilities))
			// Going on with the one that was likely meant keeps its properties from being missed.
			name, _ = diag.Nearest(name, maps.Keys(base.of.Capabilities))
		}
		definition := base.of.Capabilities[name]
		if definition.GetType() == "" {
			continue
		}
		c := &modelv1.Capability{
			Range:      a.Name.Range,
			Properties: n.scope.Assign(link.Property, definition.Type, definition.Properties, all[name].GetProperties(), a.Properties),
			Attributes: n.assignAttributes(definition.Type, definition.Attributes, definition.Properties, all[name].GetAttributes(), a.Attributes),
		}
		c.Directives, c.Occurrences = a.Directives, cmp.Or(a.Occurrences, all[name].GetOccurrences())
		if a.Directives == nil {
			c.Directives = all[name].GetDirectives()
		}
		n.checkOccurrences(a.Name, a.Occurrences, definition.Occurrences, definition.Range)
		if len(c.Properties)+len(c.Attributes)+len(c.Directives) > 0 || c.Occurrences != nil {
			all[name] = c
		}
	}
	return all
}
