package link

import (
	"net/url"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Unchecked returns the value of an assignment that has no definition, so that only its name can mark it as a secret.
func (l *Linker) Unchecked(a syntax.Assignment) *modelv1.Value {
	if !schema.SensitiveName(a.Name.Text) || value.IsNull(a.Value) {
		return a.Value
	}
	l.secrets = append(l.secrets, a.Value.GetRange())
	return value.MarkSensitive(a.Value)
}

// Secrets returns where the files have sensitive values written out.
func (l *Linker) Secrets() []*modelv1.Range { return l.secrets }

// moveLogin takes the user and password out of an artifact's URL, which is shown as it is.
func (l *Linker) moveLogin(a *modelv1.Artifact) {
	if !artifact.IsURL(a.File) {
		return
	}
	if address, err := url.Parse(a.File); err == nil && address.User != nil {
		login := address.User
		address.User = nil
		a.File = address.String()
		l.logins[a.File], l.secrets = login, append(l.secrets, a.Range)
	}
}

// Logins returns those that artifacts' URLs were written with, by the URL without them.
func (l *Linker) Logins() map[string]*url.Userinfo { return l.logins }
