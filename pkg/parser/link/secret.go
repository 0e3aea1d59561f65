package link

import (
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

// Conceal returns a URL, or a file in a repository, as it may be shown. If that leaves something out, it also returns the whole.
func (l *Linker) Conceal(text string, at *modelv1.Range) (shown string, written *modelv1.Value) {
	if shown = artifact.Shown(text); shown == text {
		return text, nil
	}
	l.secrets = append(l.secrets, at)
	return shown, value.MarkSensitive(value.At(value.Text(text), at))
}
