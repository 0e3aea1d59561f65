package grammar

import (
	"maps"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

const versionKey = "tosca_definitions_version"

// dialect is all that differs between the grammars of TOSCA's versions.
type dialect struct {
	// version1 is set for Simple Profile 1.x, in which a slip whose meaning is plain is only a warning.
	version1 bool
	keys     keys
	// operationsKey is set from 1.3 on, where an interface has its operations under "operations".
	operationsKey bool
	primitives    []string
	// readExpression reads a value that may have functions in it.
	readExpression func(*decoder, *yamlfile.Node) *modelv1.Value
	// validations reads the value of keys.validation.
	validations func(*decoder, entry, *syntax.Schema) []*modelv1.Value
	// nodeFilter reads a node filter into one boolean call.
	nodeFilter func(*decoder, entry) *modelv1.Value
}

// keys holds the keys whose spelling varies.
type keys struct {
	topology             string
	importFile           string
	importPrefix         string
	validation           string
	validSourceNodeTypes string
	validCapabilityTypes string
	requirementCount     string
}

// simpleProfile reads Simple Profile 1.0 to 1.3. Each adds to the one before,
// and real files use a later notation under an earlier version, so they read the same keys.
func simpleProfile(minor int) *dialect {
	return &dialect{
		version1:      true,
		operationsKey: minor >= 3,
		primitives:    primitives(schema.Range, "null"),
		keys: keys{
			topology:             "topology_template",
			importFile:           "file",
			importPrefix:         "namespace_prefix",
			validation:           "constraints",
			validSourceNodeTypes: "valid_source_types",
			validCapabilityTypes: "valid_target_types",
			requirementCount:     "occurrences",
		},
		readExpression: (*decoder).simpleExpression,
		validations:    (*decoder).constraints,
		nodeFilter:     (*decoder).simpleFilter,
	}
}

// version2 reads TOSCA 2.0.
func version2() *dialect {
	return &dialect{
		operationsKey: true,
		primitives:    primitives(schema.Bytes, schema.Nil, schema.Scalar),
		keys: keys{
			topology:             "service_template",
			importFile:           "url",
			importPrefix:         "namespace",
			validation:           "validation",
			validSourceNodeTypes: "valid_source_node_types",
			validCapabilityTypes: "valid_capability_types",
			requirementCount:     "count_range",
		},
		readExpression: (*decoder).dollarExpression,
		validations:    (*decoder).validationClause,
		nodeFilter:     (*decoder).condition,
	}
}

func primitives(own ...string) []string {
	return append(own, schema.String, schema.Integer, schema.Float, schema.Boolean, schema.Timestamp, schema.Version, schema.List, schema.Map)
}

// only1 is a field that Simple Profile 1.x has, and 2.0 lacks.
func (d *decoder) only1(f field) field {
	if !d.version1 {
		return field{}
	}
	return f
}

// only2 is a field that TOSCA 2.0 has, and 1.x lacks.
func (d *decoder) only2(f field) field {
	if d.version1 {
		return field{}
	}
	return f
}

// extension is a field that Tutti adds to every version of TOSCA.
func (d *decoder) extension(f field) field {
	read := f.read
	f.read = func(e entry) {
		d.diagnostics.Notef(diag.Extension, e.Key.Range(), "%q is an extension of Tutti's", e.Key.Text)
		read(e)
	}
	return f
}

// kept is a field of 1.x that 2.0 dropped, and that Tutti reads there too.
func (d *decoder) kept(f field) field {
	if d.version1 {
		return f
	}
	return d.extension(f)
}

// deprecated is a field of 1.x that 2.0 dropped, and that its files still have.
func (d *decoder) deprecated(f field) field {
	if d.version1 {
		return f
	}
	return field{key: f.key, unoffered: true, read: func(e entry) {
		d.diagnostics.Warnf(diag.Nonstandard, e.Key.Range(), "TOSCA 2.0 no longer has %q here", f.key)
		f.read(e)
	}}
}

// dialects returns the dialect of each version.
func dialects() map[string]*dialect {
	simple, latest := simpleProfile(0), simpleProfile(3)
	return map[string]*dialect{
		"tosca_simple_yaml_1_0": simple, "http://docs.oasis-open.org/tosca/ns/simple/yaml/1.0": simple,
		"tosca_simple_yaml_1_1": simple, "http://docs.oasis-open.org/tosca/ns/simple/yaml/1.1": simple,
		"tosca_simple_yaml_1_2": simple, "http://docs.oasis-open.org/tosca/ns/simple/yaml/1.2": simple,
		"tosca_simple_yaml_1_3": latest, "http://docs.oasis-open.org/tosca/ns/simple/yaml/1.3": latest,
		"tosca_2_0": version2(),
	}
}

func isBeforeRefinement(version string) bool {
	number := strings.ReplaceAll(version, "_", ".")
	return strings.HasSuffix(number, "1.0") || strings.HasSuffix(number, "1.1") || strings.HasSuffix(number, "1.2")
}

// chooseDialect reads the file's version. After an error it still returns
// a dialect if the generation is plain, so that the file's other faults are found.
func (d *decoder) chooseDialect(root *yamlfile.Node) *dialect {
	all := dialects()
	version := root.Lookup(versionKey)
	if version == nil {
		d.diagnostics.Errorf(diag.MissingKey, &modelv1.Range{File: d.file.Path, Line: 1, Column: 1},
			"the file has no %q", versionKey).Hintf("begin it with %q", versionKey+": tosca_simple_yaml_1_3")
		if len(root.Entries) == 0 || all[root.Entries[0].Value.Text] == nil {
			return nil
		}
		version = root.Entries[0].Value // Its key is misspelt.
	}
	d.file.Range = version.Range()
	d.file.Overrides = isBeforeRefinement(version.Text)
	chosen, known := all[version.Text]
	switch {
	case !known:
		d.diagnostics.Errorf(diag.UnknownVersion, version.Range(), "%q is not a version of TOSCA", version.Text).
			Suggest(version.Text, maps.Keys(all))
		if strings.HasPrefix(version.Text, "tosca_simple_yaml_1") {
			d.file.Overrides = true // The reading that refuses least.
			return simpleProfile(3)
		}
	case root.Entries[0].Value != version && !inBraces(root):
		d.invalid(version, "%q must be the first key of the file", versionKey)
	}
	return chosen
}

// inBraces reports whether a map is written as in JSON, whose writers keep no order of keys.
func inBraces(n *yamlfile.Node) bool {
	whole, first := n.Range(), n.Entries[0].Key.Range()
	return whole.GetLine() != first.GetLine() || whole.GetColumn() != first.GetColumn()
}

// IsVersion reports whether text is a tosca_definitions_version.
func IsVersion(text string) bool { return dialects()[text] != nil }
