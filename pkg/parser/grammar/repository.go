package grammar

import (
	"net/url"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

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
