// Package grammar decodes the YAML of one TOSCA file into its declarations. It
// checks form alone: it follows no import and looks up no name.
//
// A decoder is a method that takes an entry and returns what it declares. It
// reports what is wrong and returns what it can, so that one run finds every
// problem. What differs between versions of TOSCA is in a dialect.
package grammar

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// Decode reads a TOSCA file. It returns nil if it cannot tell what the file declares.
func Decode(path string, data []byte, diagnostics *diag.List) *syntax.File {
	root := readYAML(path, data, diagnostics)
	if root == nil {
		return nil
	}
	f := &syntax.File{Path: path}
	d := &decoder{file: f, diagnostics: diagnostics}
	if d.dialect = d.chooseDialect(root); d.dialect == nil {
		return nil
	}
	f.Version1, f.Primitives = d.version1, d.primitives
	d.fields(entry{Key: root, Value: root}, "a TOSCA file",
		checked(versionKey, d.text),
		d.only1(into("namespace", &f.Namespace, d.text)),
		d.only2(into(profileKey, &f.Profile, d.name)),
		checked("dsl_definitions", mapOf(d, d.macro)),
		into("description", &f.Description, d.description),
		into("metadata", &f.Metadata, d.fileMetadata),
		d.looseMetadata("template_name"), d.looseMetadata("template_author"), d.looseMetadata("template_version"),
		into("imports", &f.Imports, listOf(d, d.importDefinition)),
		into("repositories", &f.Repositories, mapOf(d, d.repository)),
		d.types("data_types", d.dataType),
		d.types("artifact_types", d.artifactType),
		d.types("capability_types", d.capabilityType),
		d.types("interface_types", d.interfaceType),
		d.types("relationship_types", d.relationshipType),
		d.types("node_types", d.nodeType),
		d.types("group_types", d.groupType),
		d.types("policy_types", d.policyType),
		d.only2(d.types("functions", d.function)),
		into(d.keys.topology, &f.Topology, d.topology),
	)
	d.checkProfile(root)
	return f
}

// macro checks an entry of dsl_definitions, which only an alias can use (2.0 section 6.3).
func (d *decoder) macro(e entry) bool {
	anchored := hasAnchor(e.Key) || hasAnchor(e.Value)
	if !anchored {
		d.slip(e.Key, "%q has no anchor, so nothing can use it", e.Key.Text).Hintf(`write "&%s" before its value`, e.Key.Text)
	}
	return anchored
}

func hasAnchor(n *yamlfile.Node) bool {
	return n.Anchored || slices.ContainsFunc(n.Items, hasAnchor) ||
		slices.ContainsFunc(n.Entries, func(e entry) bool { return hasAnchor(e.Value) })
}

func (d *decoder) fileMetadata(e entry) map[string]*modelv1.Value {
	for _, child := range e.Value.Entries {
		if !child.Value.IsScalar() && d.version1 && isTemplateMetadata(child.Key.Text) {
			d.mismatch(child, "a string")
		} else if d.version1 && child.Key.Text == "template_version" {
			d.templateVersion(child)
		}
	}
	return d.metadata(e)
}

// templateVersion checks a version (1.3 section 3.10.3.5), which may have a suffix as in 1.0.0-SNAPSHOT.
func (d *decoder) templateVersion(e entry) {
	if _, err := value.ParseVersion(e.Value.Text); err == nil {
		return
	}
	number, _, _ := strings.Cut(e.Value.Text, "-")
	if _, err := value.ParseVersion(number); err == nil {
		d.slip(e.Value, "%q is not a version as TOSCA writes one", e.Value.Text).Hintf("write major.minor[.fix[.qualifier[-build]]]")
		return
	}
	d.version(e)
}

func isTemplateMetadata(key string) bool {
	return key == "template_name" || key == "template_author" || key == "template_version"
}

// looseMetadata is a key that drafts of 1.0 had at the top of the file.
func (d *decoder) looseMetadata(key string) field {
	return field{key: key, unoffered: true, read: func(e entry) {
		d.slip(e.Key, "%q has no effect here", key).Hintf(`move it under "metadata"`)
	}}
}
