package grammar

import (
	"bytes"
	"net/url"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

const profileKey = "profile"

// IsTOSCA reports whether the start of a file mentions a version of TOSCA.
func IsTOSCA(head []byte) bool { return bytes.Contains(head, []byte(versionKey)) }

// IsVersion reports whether text is a tosca_definitions_version.
func IsVersion(text string) bool { return dialects()[text] != nil }

// ProfileName returns the profile that a file declares, or "". Unless the file
// is JSON it parses one line, so that many files can be asked.
func ProfileName(data []byte) string {
	read := func(text []byte) string {
		if root := yamlfile.Read("", text, &diag.List{}); root != nil && root.Lookup(profileKey) != nil {
			return root.Lookup(profileKey).Text
		}
		return ""
	}
	if bytes.HasPrefix(bytes.TrimLeft(data, "\ufeff \t\r\n"), []byte("{")) {
		return read(data)
	}
	for line := range bytes.Lines(data) {
		if bytes.HasPrefix(bytes.TrimLeft(line, "\ufeff\"'"), []byte(profileKey)) {
			if name := read(line); name != "" {
				return name
			}
			// The name may be on a line of its own.
			return read(data)
		}
	}
	return ""
}

// checkProfile applies 2.0 section 6.7.1.
func (d *decoder) checkProfile(root *yamlfile.Node) {
	if d.file.Profile.Given() && root.Lookup(d.keys.topology) != nil {
		d.diagnostics.Errorf(diag.InvalidSyntax, d.file.Profile.Range, "a file that declares a profile cannot have a %q", d.keys.topology).
			Hintf("move the template to a file that imports the profile")
	}
}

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

func (d *decoder) repository(e entry) *syntax.Repository {
	r := &syntax.Repository{Name: nameOf(e.Key)}
	if e.Value.Kind == yamlfile.Text {
		r.URL = nameOf(e.Value)
	} else {
		d.fields(e, "a repository",
			into("description", &r.Description, d.description),
			d.only2(checked("metadata", d.metadata)),
			required(into("url", &r.URL, d.name)),
			field{key: "credential", unoffered: !d.version1, read: func(e entry) {
				if r.Credential = d.value(e); !d.version1 {
					d.diagnostics.Warnf(diag.Nonstandard, e.Key.Range(), `TOSCA 2.0 gives a repository no "credential"`).
						Sensitive(true)
				}
			}},
		)
	}
	if r.Sensitive = mayHoldSecret(r.URL.Text); r.Sensitive {
		d.moveCredential(r)
	}
	return r
}

// moveCredential takes the user and password out of a repository's URL, which is shown as it is.
func (d *decoder) moveCredential(r *syntax.Repository) {
	address, err := url.Parse(r.URL.Text)
	switch {
	case err != nil:
		d.diagnostics.Errorf(diag.InvalidSyntax, r.URL.Range, "this is not a valid URL").
			Hintf("percent-encode any punctuation in its user or password")
		r.URL.Text = ""
	case address.User != nil:
		if r.Credential == nil {
			// 1.3 section 5.3.6 has this form, which hides a user name that is itself a token.
			password, _ := address.User.Password()
			r.Credential = value.At(value.Map(
				value.Entry("token_type", value.Text("basic_auth")),
				value.Entry("token", value.Text(address.User.Username()+":"+password)),
			), r.URL.Range)
		}
		address.User = nil
		r.URL.Text = address.String()
	}
}

// mayHoldSecret reports whether text is a URL with a user or a query.
func mayHoldSecret(text string) bool {
	return strings.Contains(text, "//") && strings.ContainsAny(text, "@?")
}
