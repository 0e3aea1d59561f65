package grammar

import (
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func (d *decoder) artifact(e entry) *syntax.Artifact {
	a := d.artifactBody(e)
	a.Name = nameOf(e.Key)
	return a
}

// inlineArtifact reads an artifact of an implementation. Some files put its definition under a name.
func (d *decoder) inlineArtifact(e entry) *syntax.Artifact {
	if entries := e.Value.Entries; len(entries) == 1 && entries[0].Value.Lookup("file") != nil {
		e = entries[0]
	}
	return d.artifactBody(e)
}

func (d *decoder) artifactBody(e entry) *syntax.Artifact {
	a := &syntax.Artifact{}
	if e.Value.Kind != yamlfile.Map {
		a.File = d.name(e)
		return a
	}
	d.fields(e, "an artifact",
		field{key: "type", required: !d.version1, read: func(e entry) { a.Type = d.name(e) }},
		required(into("file", &a.File, d.name)),
		into("repository", &a.Repository, d.name),
		into("description", &a.Description, d.description),
		d.only2(checked("metadata", d.metadata)),
		d.kept(into("deploy_path", &a.DeployPath, d.text)),
		into("artifact_version", &a.Version, d.text),
		// The standard's table of keys has the one spelling, and its grammar the other.
		field{key: "version", unoffered: true, read: func(e entry) { a.Version = d.text(e) }},
		into("checksum", &a.Checksum, d.text),
		into("checksum_algorithm", &a.ChecksumAlgorithm, d.text),
		into("properties", &a.Properties, d.propertyAssignments),
		d.extension(into("processor", &a.Processor, d.processor)),
	)
	if checksum := e.Value.Lookup("checksum"); checksum != nil && e.Value.Lookup("checksum_algorithm") == nil {
		d.slip(checksum, `a checksum needs "checksum_algorithm"`)
	}
	return a
}
