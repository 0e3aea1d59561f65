package link

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// MaxAncestors is how long a chain of derived types may be.
const MaxAncestors = 100

// lineage is where a type comes from. It is known before the type is flattened,
// so types can refer to one another freely.
type lineage struct {
	parent    *namespace.Declaration
	ancestors []string
	// primitive is the one that a data type derives from, if any.
	primitive string
	// broken is set if an ancestor is unknown, or there is a cycle.
	broken bool
	done   bool
}

func (l *Linker) lineage(d *namespace.Declaration) *lineage {
	if known := l.lineages[d]; known != nil {
		return known
	}
	own := &lineage{}
	l.lineages[d] = own
	switch primitive := l.In(d.Scope).primitive(d.Parent.Text); {
	case d.Kind == syntax.DataKind && primitive != "":
		own.primitive = primitive
	case d.Parent.Given():
		l.inherit(own, d)
	}
	own.done = true
	return own
}

func (l *Linker) inherit(own *lineage, d *namespace.Declaration) {
	own.broken = true
	parent := l.In(d.Scope).declaration(d.Kind, d.Parent)
	if parent == nil {
		return
	}
	switch above := l.lineage(parent); {
	case !above.done:
		finding := l.diagnostics.Errorf(diag.DerivationCycle, d.Parent.Range, "%s %q derives from itself", d.Kind, d.Name.Text)
		if parent != d {
			finding.Relatedf(parent.Parent.Range, "its parent %q derives from %q", parent.Name.Text, parent.Parent.Text)
		}
	case len(above.ancestors) == MaxAncestors:
		l.diagnostics.Errorf(diag.LimitExceeded, d.Parent.Range, "a type may have at most %d ancestors", MaxAncestors)
	case !above.broken:
		*own = lineage{parent: parent, ancestors: append([]string{parent.FullName}, above.ancestors...), primitive: above.primitive}
	}
}

// Derives reports whether a type is the ancestor or derives from it. Both are
// full names, and "" passes as either.
func (l *Linker) Derives(kind syntax.Kind, name, ancestor string) bool {
	if name == ancestor || name == "" || ancestor == "" || ancestor == unresolved {
		return true
	}
	d := l.set.Declaration(kind, name)
	return d != nil && (l.lineage(d).primitive == ancestor || slices.Contains(l.lineage(d).ancestors, ancestor))
}
