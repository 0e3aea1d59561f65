package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// root is the whole value being checked.
type root struct {
	subject   string
	value     *modelv1.Value
	schema    *modelv1.Schema
	sensitive bool
	// secret is the answer of secretNearby, once that is needed.
	secret *bool
}

// site is what a part of a value takes over from those around it.
type site struct {
	// at is the nearest range there is. Text from a command line has only its definition's.
	at         *modelv1.Range
	definition *modelv1.Range
	sensitive  bool
	// operand marks part of a validation clause, which need not be valid itself:
	// a port can be "greater than 0".
	operand bool
}

func (s site) of(v *modelv1.Value) site {
	s.at = cmp.Or(v.GetRange(), s.at)
	s.sensitive = s.sensitive || v.GetSensitive()
	return s
}

func (s site) describe(v *modelv1.Value) string {
	if s.sensitive && !value.IsNull(v) {
		v = value.MarkSensitive(v)
	}
	return value.Describe(v)
}

// step leads from a value to one of its parts. It is put into words only when
// there is something to report.
type step struct {
	noun string
	// key is nil for the item of a list, which has a position, counted from 1.
	key       *modelv1.Value
	position  int
	sensitive bool
}

func (c *Checker) enter(s step) { c.path = append(c.path, s) }
func (c *Checker) leave()       { c.path = c.path[:len(c.path)-1] }

// subject names the part being checked: `field "port" of item 2 of input "peers"`.
func (c *Checker) subject() string {
	var words strings.Builder
	for _, s := range slices.Backward(c.path) {
		switch {
		case s.key != nil:
			fmt.Fprintf(&words, "%s %s of ", s.noun, site{sensitive: s.sensitive}.describe(s.key))
		case s.position > 0:
			fmt.Fprintf(&words, "%s %d of ", s.noun, s.position)
		default:
			fmt.Fprintf(&words, "%s of ", s.noun)
		}
	}
	return words.String() + c.root.subject
}

func (c *Checker) errorf(code diag.Code, where site, format string, args ...any) diag.Finding {
	return c.Diagnostics.Errorf(code, where.at, format, args...).Sensitive(c.secretNearby())
}

// secretNearby reports whether any part of the whole value may be sensitive.
// One line can hold many parts, so then no finding shows its line.
func (c *Checker) secretNearby() bool {
	if c.root.secret == nil {
		c.root.secret = new(c.root.sensitive || value.Sensitive(c.root.value) || c.holdsSecret(c.root.schema, map[string]bool{}))
	}
	return *c.root.secret
}

func (c *Checker) mismatch(v *modelv1.Value, t shape, where site) diag.Finding {
	// A misshapen credential has no marks yet, and may well hold the secret.
	where.sensitive = where.sensitive || c.holdsSecret(t.schema, map[string]bool{})
	shown := where.describe(v)
	if v.GetList() != nil || v.GetMap() != nil {
		shown = value.KindName(v)
	}
	finding := c.errorf(diag.TypeMismatch, where, "%s is %s, but must be %s", c.subject(), shown, t.want())
	if where.definition != where.at {
		finding.Relatedf(where.definition, "defined here")
	}
	return finding
}
