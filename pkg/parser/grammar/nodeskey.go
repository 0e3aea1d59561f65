package grammar

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// withNodesKey reports node templates whose key is forgotten, and puts them under it.
func (d *decoder) withNodesKey(e entry) entry {
	if e.Value.Lookup("node_templates") != nil {
		return e
	}
	sections, strays := splitStrays(e.Value.Entries)
	if len(strays) == 0 {
		return e
	}
	at := strays[0].Key
	d.diagnostics.Errorf(diag.MissingKey, at.Range(), `%q looks like a node template, and the key "node_templates" is missing above it`, at.Text).
		Hintf(`put the node templates under "node_templates:"`)
	key, nodes, topology := *at, *e.Value, *e.Value
	key.Text, nodes.Entries = "node_templates", strays
	sections = append(sections, entry{Key: &key, Value: &nodes})
	topology.Entries = sections
	return entry{Key: e.Key, Value: &topology}
}

// splitStrays takes the node templates out of a topology that has no key for them.
// They are among its sections, or at the end of the parameters that came before them.
func splitStrays(entries []entry) (sections, strays []entry) {
	for _, section := range entries {
		name := section.Key.Text
		if hasType(section) && name != "metadata" {
			strays = append(strays, section)
			continue
		}
		if first := slices.IndexFunc(section.Value.Entries, cannotBeParameter); first >= 0 && (name == "inputs" || name == "outputs") {
			parameters := *section.Value
			strays, parameters.Entries = append(strays, parameters.Entries[first:]...), parameters.Entries[:first]
			section.Value = &parameters
		}
		sections = append(sections, section)
	}
	return sections, strays
}

func hasType(e entry) bool {
	t := e.Value.Lookup("type")
	return t != nil && t.Kind == yamlfile.Text
}

func cannotBeParameter(e entry) bool {
	has := func(key string) bool { return e.Value.Lookup(key) != nil }
	return hasType(e) && (strings.HasPrefix(e.Value.Lookup("type").Text, "tosca.nodes.") ||
		slices.ContainsFunc([]string{"properties", "requirements", "capabilities", "interfaces", "artifacts", "directives"}, has))
}
