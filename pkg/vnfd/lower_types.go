package vnfd

import (
	_ "embed"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/typeset"
)

//go:embed prototypes.yaml
var prototypesFile string

// copyOf is the property that has the VNFD's name for a node that was copied for a second VDU.
const copyOf = "copy_of"

// Prototypes returns the package whose template [Lower] needs. A template
// carries only the types that it uses, and a VNFD uses none of the providers'.
func Prototypes() *modelv1.Package {
	const name = "prototypes.yaml"
	content := []byte(prototypesFile)
	return &modelv1.Package{Entry: name, Files: []*modelv1.File{
		{Path: name, Digest: digest.Of(content), Size: uint64(len(content)), Definition: true, Content: content},
	}}
}

// graftTypes returns a VNFD's types, with each that a provider is to serve derived from the provider's type as well.
func graftTypes(own *modelv1.Types, prototypes *modelv1.Template, diagnostics *diag.List) *modelv1.Types {
	types := typeset.Merge(own, prototypes.GetTypes(), diagnostics)
	bases := map[string]string{vduType: "machine", storageType: "volume", linkType: "network", vduCpType: "port", extCpType: "port"}
	nodes := maps.Clone(types.GetNode())
	for name, t := range own.GetNode() {
		t = proto.CloneOf(t)
		for etsiName, prototype := range bases {
			if descends(own.GetNode(), name, etsiName) {
				graft(t, types.GetNode()[nodeNamed(prototypes, prototype).GetType()])
			}
		}
		for _, r := range t.GetRequirements() {
			// What leads out of the VNF has no target, and neither has a port's link to the default network.
			if r.GetCount() != nil && (isETSI(r.GetCapabilityType()) || r.GetName() == "link") {
				r.Count.Min = 0
			}
		}
		nodes[name] = t
	}
	types.Node = nodes
	return types
}

// graft adds to a type what a base has, and it has not.
func graft(t, base *modelv1.Type) {
	base = proto.CloneOf(base)
	lineage := append([]string{base.GetName()}, base.GetAncestors()...)
	t.Ancestors = append(slices.DeleteFunc(t.GetAncestors(), func(name string) bool { return slices.Contains(lineage, name) }), lineage...)
	t.Properties = with(overlay(base.GetProperties(), t.GetProperties()), copyOf, &modelv1.Definition{Schema: &modelv1.Schema{Type: schema.String}})
	t.Attributes = overlay(base.GetAttributes(), t.GetAttributes())
	t.Capabilities = overlay(base.GetCapabilities(), t.GetCapabilities())
	for _, r := range base.GetRequirements() {
		if !slices.ContainsFunc(t.GetRequirements(), func(own *modelv1.RequirementDefinition) bool { return own.GetName() == r.GetName() }) {
			t.Requirements = append(t.Requirements, r)
		}
	}
}

func overlay[T any](under, over map[string]T) map[string]T {
	both := make(map[string]T, len(under)+len(over))
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}
