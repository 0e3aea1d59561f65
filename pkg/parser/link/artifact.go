package link

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

type artifactMap = map[string]*modelv1.Artifact

// Artifacts adds a template's artifacts to those of its type. One replaces another of its name.
func (s Scope) Artifacts(inherited map[string]*modelv1.Artifact, declared []*syntax.Artifact) map[string]*modelv1.Artifact {
	defer s.settle()
	return s.artifacts(inherited, declared)
}

func (s Scope) artifacts(inherited artifactMap, declared []*syntax.Artifact) artifactMap {
	return overlay(inherited, declared, func(_ artifactMap, d *syntax.Artifact) (string, *modelv1.Artifact) {
		return d.Name.Text, s.artifact(d)
	})
}

func (s Scope) artifact(d *syntax.Artifact) *modelv1.Artifact {
	a := &modelv1.Artifact{
		Range:             cmp.Or(d.File.Range, d.Name.Range),
		Description:       d.Description,
		Name:              d.Name.Text,
		Type:              s.Resolve(syntax.ArtifactKind, d.Type),
		File:              d.File.Text,
		Repository:        d.Repository.Text,
		DeployPath:        d.DeployPath,
		Version:           d.Version,
		Checksum:          d.Checksum,
		ChecksumAlgorithm: d.ChecksumAlgorithm,
	}
	a.Processor = s.processor(s.unsettled(syntax.ArtifactKind, a.Type).GetProcessor(), d.Processor)
	if d.Repository.Given() {
		a.Repository = s.names.Repository(d.Repository)
	} else if a.File != "" && !artifact.IsURL(a.File) {
		a.File, _ = s.names.Locate(d.File)
	}
	if artifact.IsRemote(a) {
		a.File, a.Written = s.Conceal(a.File, a.Range)
	}
	if !d.Name.Given() && !d.Type.Given() && !d.Repository.Given() && d.Processor == nil {
		s.written[a] = d.File.Text
	}
	if !d.Type.Given() && len(d.Properties) > 0 {
		s.diagnostics.Errorf(diag.MissingKey, a.Range, `an artifact with properties needs "type"`)
	}
	if a.Type != "" {
		s.pending.artifacts = append(s.pending.artifacts, pendingArtifact{s, a, s.unsettled(syntax.ArtifactKind, a.Type), d})
	}
	return a
}

type pendingArtifact struct {
	scope    Scope
	artifact *modelv1.Artifact
	of       *modelv1.Type
	declared *syntax.Artifact
}

func (p pendingArtifact) assignProperties() {
	a, definitions := p.artifact, p.of.Properties
	if len(definitions) == 0 && len(p.declared.Properties) > 0 {
		// The standard's own example does this (2.0 section 12.2).
		p.scope.diagnostics.Warnf(diag.UnknownProperty, p.declared.Properties[0].Name.Range, "%q defines no properties, so these are not checked", a.Type)
		definitions = definitionMap{}
		for _, property := range p.declared.Properties {
			definitions[property.Name.Text] = &modelv1.Definition{Sensitive: schema.SensitiveName(property.Name.Text)}
		}
	}
	a.Properties = p.scope.Assign(Property, a.Type, definitions, Defaults(definitions), p.declared.Properties)
	owner := "artifact " + strconv.Quote(cmp.Or(a.Name, p.declared.File.Text))
	p.scope.ReportMissing(owner, cmp.Or(p.declared.Name.Range, a.Range), definitions, Missing(definitions, a.Properties))
}

// BindArtifacts returns the interfaces with each implementation that names one
// of the artifacts pointing at it. It copies only what it changes.
func (l *Linker) BindArtifacts(interfaces map[string]*modelv1.Interface, artifacts map[string]*modelv1.Artifact) map[string]*modelv1.Interface {
	if len(artifacts) == 0 {
		return interfaces
	}
	bind := func(o *modelv1.Operation) *modelv1.Operation { return l.bindOperation(o, artifacts) }
	return rewrite(interfaces, func(i *modelv1.Interface) *modelv1.Interface {
		operations, notifications := rewrite(i.Operations, bind), rewrite(i.Notifications, bind)
		if maps.Equal(operations, i.Operations) && maps.Equal(notifications, i.Notifications) {
			return i
		}
		return &modelv1.Interface{
			Range: i.Range, Description: i.Description, Type: i.Type, Inputs: i.Inputs,
			Operations: operations, Notifications: notifications,
		}
	})
}

func (l *Linker) bindOperation(o *modelv1.Operation, artifacts artifactMap) *modelv1.Operation {
	from := o.Implementation
	if from.GetPrimary() == nil {
		return o
	}
	all := append([]*modelv1.Artifact{from.Primary}, from.Dependencies...)
	for i, a := range all {
		all[i] = cmp.Or(artifacts[cmp.Or(a.Name, l.written[a])], a)
	}
	if all[0] == from.Primary && slices.Equal(all[1:], from.Dependencies) {
		return o
	}
	return &modelv1.Operation{
		Range: o.Range, Description: o.Description, Inputs: o.Inputs, Outputs: o.Outputs,
		Implementation: &modelv1.Implementation{
			Range: from.Range, Primary: all[0], Dependencies: all[1:], Timeout: from.Timeout, OperationHost: from.OperationHost,
			Processor: from.Processor, Retries: from.Retries,
		},
	}
}

func rewrite[T any](entries map[string]*T, change func(*T) *T) map[string]*T {
	changed := maps.Clone(entries)
	for name, entry := range entries {
		changed[name] = change(entry)
	}
	return changed
}
