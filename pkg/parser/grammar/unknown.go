package grammar

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// lacks holds the keys that a map could have and does not, and those of them that a hint offers.
type lacks struct{ absent, offered []string }

func lacksOf(parent *yamlfile.Node, fields []field) *lacks {
	l := &lacks{}
	for _, f := range fields {
		if f.key != "" && parent.Lookup(f.key) == nil {
			l.absent = append(l.absent, f.name())
			if !f.unoffered {
				l.offered = append(l.offered, f.name())
			}
		}
	}
	return l
}

// unknownKey reports a key, and returns the one that it is a slip for, or "".
// Reading it as that one spares the errors that its absence would cause.
func (d *decoder) unknownKey(key *yamlfile.Node, what string, lacking *lacks) string {
	finding := d.diagnostics.Errorf(diag.UnknownKey, key.Range(), "%s has no key %q", what, key.Text).
		Sensitive(schema.SensitiveName(key.Text))
	if own := d.ownSpelling(key.Text); slices.Contains(lacking.absent, own) {
		finding.Hintf("%s calls it %q", d.generation(), own)
		if own == d.keys.validation {
			// Its value has another grammar too.
			return ""
		}
		return own
	}
	meant, ok := diag.Nearest(key.Text, slices.Values(lacking.absent))
	if ok {
		finding.Hintf("did you mean %q?", meant)
	} else if len(lacking.offered) > 0 {
		finding.Hintf("it can have: %s", strings.Join(lacking.offered, ", "))
	}
	return meant
}
