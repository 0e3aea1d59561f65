package grammar

import (
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// importDefinition reads a file name or a map, either of which 1.0 and 1.1 put under a name.
func (d *decoder) importDefinition(e entry) *syntax.Import {
	if entries := e.Value.Entries; d.version1 && len(entries) == 1 && (entries[0].Key.Text != d.keys.importFile || !entries[0].Value.IsScalar()) {
		e = entries[0]
	}
	i := &syntax.Import{}
	if e.Value.Kind == yamlfile.Map {
		d.importFields(e, i)
	} else {
		i.File = d.name(e)
	}
	i.Sensitive = mayHoldSecret(i.File.Text)
	return i
}

func (d *decoder) importFields(e entry, i *syntax.Import) {
	file := into(d.keys.importFile, &i.File, d.name)
	file.required = d.version1
	d.fields(e, "an import",
		file,
		d.only2(into(profileKey, &i.Profile, d.name)),
		into("repository", &i.Repository, d.name),
		into(d.keys.importPrefix, &i.Prefix, d.name),
		d.only1(checked("namespace_uri", d.text)),
		checked("description", d.text),
		d.only2(checked("metadata", d.metadata)),
	)
	switch {
	case d.version1 && i.Prefix.Text == "tosca":
		d.diagnostics.Warnf(diag.Nonstandard, i.Prefix.Range, `the prefix "tosca" is reserved for the normative types`)
	case d.version1:
	case !i.File.Given() && !i.Profile.Given():
		d.diagnostics.Errorf(diag.MissingKey, e.Value.Range(), `an import needs "url" or "profile"`)
	case i.Profile.Given() && i.File.Given():
		d.diagnostics.Errorf(diag.InvalidSyntax, i.Profile.Range, `an import has "url" or "profile", not both`)
		i.Profile = syntax.Name{}
	case i.Profile.Given() && i.Repository.Given():
		d.diagnostics.Errorf(diag.InvalidSyntax, i.Repository.Range, `a profile is imported by its name alone, with no "repository"`)
		i.Repository = syntax.Name{}
	}
	if i.Repository.Given() && (strings.Contains(i.File.Text, "://") || strings.HasPrefix(i.File.Text, "file:")) {
		d.slip(e.Value.Lookup("repository"), "an import by a whole URL has no use for a repository").
			Hintf("remove it, or give the path within the repository")
		i.Repository = syntax.Name{}
	}
}
