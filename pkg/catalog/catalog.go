// Package catalog lets the templates of other packages stand in for a template's
// nodes. Each package is parsed by itself, and then joined to the template as
// further substitutes. Its files become a part of the template's package.
package catalog

import (
	"maps"
	"slices"

	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// MaxEntries is how many entries a project's catalog may have.
const MaxEntries = 2000

// Offers returns the node types that a package's templates can stand in for, in order.
func Offers(template *modelv1.Template) []string {
	var types []string
	for _, t := range substituting(template) {
		types = append(types, t.GetSubstitution().GetNodeType())
	}
	slices.Sort(types)
	return slices.Compact(types)
}

func substituting(template *modelv1.Template) []*modelv1.Template {
	if template.GetSubstitution() == nil {
		return template.GetSubstitutes()
	}
	return append([]*modelv1.Template{template}, template.GetSubstitutes()...)
}

// Asks returns the node types for which a package's offers could use a substitute, in order.
func Asks(template *modelv1.Template) []string {
	return asked(template.GetTypes(), slices.Concat(substituting(template), template.GetSubtopologies())...)
}

// asked returns the types of the nodes that are marked "substitute", with their ancestors.
func asked(types *modelv1.Types, templates ...*modelv1.Template) []string {
	names := map[string]bool{}
	for _, t := range templates {
		for _, node := range t.GetNodes() {
			if slices.Contains(node.GetDirectives(), "substitute") {
				names[node.GetType()] = true
				for _, ancestor := range types.GetNode()[node.GetType()].GetAncestors() {
					names[ancestor] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Needs returns the node types for which a template could use a substitute, in order: for its own nodes and
// its processors', and for those of whatever could stand in for them, among its substitutes or some entries.
func Needs(template *modelv1.Template, entries ...*catalogv1.Entry) []string {
	leadsTo := map[string][]string{}
	for _, t := range template.GetSubstitutes() {
		offered := t.GetSubstitution().GetNodeType()
		leadsTo[offered] = append(leadsTo[offered], asked(template.GetTypes(), t)...)
	}
	for _, entry := range entries {
		for _, offered := range entry.GetNodeTypes() {
			leadsTo[offered] = append(leadsTo[offered], entry.GetNeeds()...)
		}
	}
	needed := map[string]bool{}
	own := append([]*modelv1.Template{template}, template.GetSubtopologies()...)
	for queue := asked(template.GetTypes(), own...); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !needed[name] {
			needed[name], queue = true, append(queue, leadsTo[name]...)
		}
	}
	return slices.Sorted(maps.Keys(needed))
}

// Meets reports whether any of the offered node types is among the needed ones.
func Meets(offers, needs []string) bool {
	return slices.ContainsFunc(offers, func(nodeType string) bool { return slices.Contains(needs, nodeType) })
}

// Wanted returns the entries that a package's template could use, and the package lacks.
func Wanted(template *modelv1.Template, pkg *modelv1.Package, catalog *catalogv1.Catalog) (wanted []*catalogv1.Entry) {
	if len(catalog.GetEntries()) == 0 {
		return nil
	}
	needs := Needs(template)
	for _, entry := range catalog.GetEntries() {
		if Meets(entry.GetNodeTypes(), needs) && !source.HasPart(pkg, Folder(entry)) {
			wanted = append(wanted, entry)
		}
	}
	return wanted
}

// Folder returns an entry's place in a package that draws it in.
func Folder(entry *catalogv1.Entry) string {
	return source.PartFolder(entry.GetName(), entry.GetPackage())
}
