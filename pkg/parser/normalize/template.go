// Package normalize applies a topology to its linked types, and gives the
// normalized template. Nodes share whatever they leave as their type has it.
package normalize

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/check"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

type normalizer struct {
	scope       link.Scope
	diagnostics *diag.List
	template    *modelv1.Template
	dropped     check.Dropped

	nodes         map[string]*syntax.Node
	relationships map[string]*syntax.Relationship
	nodeBases     map[string]*nodeBase
	// relationshipBases holds what the requirements that add nothing inline share.
	relationshipBases map[relationshipKey]*relationship
	objections        map[pairing]string

	version1 bool
	// ownType is the node type that this topology can stand in for, and importedTypes are those that others can.
	ownType       string
	importedTypes []string
	// mapped names each node's properties that substitution mappings assign.
	mapped map[string][]string
}

// Template normalizes the topologies of the set's entry file and of its imports.
// The result is sound only if no error has been reported.
func Template(set *namespace.Set, linker *link.Linker, diagnostics *diag.List) *modelv1.Template {
	substituted := substitutedTypes(set, linker)
	calls := check.New(set, linker, diagnostics)
	t := normalizeFile(set.Entry, linker, calls, diagnostics, substituted)
	t.Repositories = repositories(set, linker)
	calls.Repositories(t.Repositories)
	t.Substitutes = substitutes(set, linker, calls, diagnostics, substituted)
	calls.Types()
	t.Types = usedTypes(linker, t)
	return t
}

func normalizeFile(names *namespace.Scope, linker *link.Linker, calls *check.Checker, diagnostics *diag.List, substituted map[*syntax.File]string) *modelv1.Template {
	file := names.File
	topology := cmp.Or(file.Topology, &syntax.Topology{})
	scope := linker.In(names)
	t := &modelv1.Template{
		Range:       file.Range,
		Description: cmp.Or(file.Description, topology.Description),
		Metadata:    merged(topology.Metadata, file.Metadata),
		Inputs:      scope.Parameters(link.Input, topology.Inputs),
		Outputs:     scope.Parameters(link.Output, topology.Outputs),
		Nodes:       make([]*modelv1.NodeTemplate, len(topology.Nodes)),
	}
	n := &normalizer{
		scope: scope, diagnostics: diagnostics, template: t,
		nodes:             make(map[string]*syntax.Node, len(topology.Nodes)),
		relationships:     make(map[string]*syntax.Relationship, len(topology.Relationships)),
		dropped:           check.Dropped{Interfaces: map[*modelv1.NodeTemplate]map[string]*modelv1.Interface{}},
		nodeBases:         map[string]*nodeBase{},
		relationshipBases: map[relationshipKey]*relationship{},
		objections:        map[pairing]string{},
		version1:          file.Version1,
		ownType:           substituted[file],
		importedTypes:     slices.Collect(maps.Values(substituted)),
		mapped:            mappedProperties(topology.Substitution),
	}
	for _, node := range topology.Nodes {
		n.nodes[node.Name.Text] = node
	}
	for _, r := range topology.Relationships {
		n.relationships[r.Name.Text] = r
	}
	for i, node := range topology.Nodes {
		t.Nodes[i] = n.node(n.copyNode(node))
	}
	n.checkUnusedRelationships(topology.Relationships)
	n.manage(topology)
	t.Substitution = n.substitution(topology.Substitution)
	calls.Topology(t, n.dropped)
	n.checkProcessors()
	return t
}

func repositories(set *namespace.Set, linker *link.Linker) map[string]*modelv1.Repository {
	all := map[string]*modelv1.Repository{}
	for _, scope := range set.Scopes {
		for _, r := range scope.File.Repositories {
			repository := &modelv1.Repository{Range: r.Name.Range, Description: r.Description}
			repository.Url, repository.Written = linker.Conceal(r.URL.Text, r.URL.Range)
			if r.Credential != nil {
				subject := "the credential of repository " + strconv.Quote(r.Name.Text)
				repository.Credential = linker.In(scope).Conform(r.Credential, normative.Credential, subject)
			}
			name := set.RepositoryName(r)
			all[name] = cmp.Or(all[name], repository)
		}
	}
	return all
}
