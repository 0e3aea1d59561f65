package grammar

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/textfile"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// readYAML reads a file, and hides each faulty line that has a secret's name as
// a key. No later stage sees what is on such a line, so none can tell.
func readYAML(path string, data []byte, diagnostics *diag.List) *yamlfile.Node {
	var found diag.List
	root := yamlfile.Read(path, data, &found)
	if len(found.All()) == 0 {
		return root
	}
	lines, secret := textfile.YAMLLines(data), map[int]bool{}
	for _, d := range found.All() {
		i := int(d.Range.GetLine()) - 1
		if _, seen := secret[i]; !seen && 0 <= i && i < len(lines) {
			secret[i] = hasSecretKey(lines[i])
		}
		d.Sensitive = secret[i]
		diagnostics.Add(d)
	}
	return root
}

func hasSecretKey(line string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t:,{}[]\"'", r) }), schema.SensitiveName)
}
