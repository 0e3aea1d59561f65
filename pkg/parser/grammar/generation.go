package grammar

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// renamed lists the keys that both generations have, each under its own name.
func (k keys) renamed() []string {
	return []string{k.topology, k.importFile, k.importPrefix, k.validation, k.validSourceNodeTypes, k.validCapabilityTypes, k.requirementCount}
}

// ownSpelling returns this file's name for a key of the other generation, or "".
func (d *decoder) ownSpelling(key string) string {
	other := simpleProfile(0)
	if d.version1 {
		other = version2()
	}
	if i := slices.Index(other.keys.renamed(), key); i >= 0 {
		return d.keys.renamed()[i]
	}
	return ""
}

func (d *decoder) generation() string {
	if d.version1 {
		return "TOSCA 1.x"
	}
	return "TOSCA 2.0"
}

// warnOfForeignCall reports a call written as the other generation writes it.
// That is a valid map, so where no type is known nothing else would notice it.
func (d *decoder) warnOfForeignCall(n *yamlfile.Node) {
	if len(n.Entries) != 1 {
		return
	}
	e := n.Entries[0]
	name, hasDollar := strings.CutPrefix(e.Key.Text, "$")
	if hasDollar != d.version1 || !slices.Contains(simpleFunctions(), name) || !function.InVersion2(name) {
		return
	}
	if !d.version1 {
		// "token" and "join" are also ordinary names for a key.
		if !strings.HasPrefix(name, "get_") && e.Value.Kind != yamlfile.List {
			return
		}
		name = "$" + name
	}
	d.diagnostics.Warnf(diag.Nonstandard, e.Key.Range(), "in %s this is a map with the key %q, and not a call", d.generation(), e.Key.Text).
		Hintf("write %q to call the function", name)
}
