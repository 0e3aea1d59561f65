package schema

import (
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

var (
	integers = &modelv1.Schema{Type: Integer}
	texts    = &modelv1.Schema{Type: String}
)

func (c *Checker) list(v *modelv1.Value, entry *modelv1.Schema, where site) *modelv1.Value {
	position := 0
	return value.Rewrite(v, func(item *modelv1.Value) *modelv1.Value {
		position++
		c.enter(step{noun: "item", position: position})
		defer c.leave()
		return c.conform(item, entry, where)
	})
}

func (c *Checker) mapping(v *modelv1.Value, t shape, where site) *modelv1.Value {
	keys, entries, keysChanged := t.key(), t.entry(), false
	if keys == nil && c.Mode == Strict {
		keys = texts
	}
	result := value.RewriteEntries(v, func(entry *modelv1.Entry) (key, item *modelv1.Value) {
		c.enter(step{noun: "a key"})
		key = c.conform(value.OrNull(entry.GetKey()), keys, where)
		c.leave()
		keysChanged = keysChanged || key != entry.GetKey()

		c.enter(step{noun: "entry", key: entry.GetKey(), sensitive: where.sensitive})
		defer c.leave()
		return key, c.conform(value.OrNull(entry.GetValue()), entries, where)
	})
	if keysChanged && !c.distinctKeys(result, where) {
		return nil
	}
	return result
}

// distinctKeys catches keys that have become one, such as 1 GB and 1000 MB.
func (c *Checker) distinctKeys(v *modelv1.Value, where site) bool {
	seen := map[string]bool{}
	for _, entry := range v.GetMap().GetEntries() {
		key := value.Key(entry.GetKey())
		if seen[key] {
			c.errorf(diag.DuplicateKey, where.of(entry.GetKey()), "%s has the key %s twice", c.subject(), where.describe(entry.GetKey()))
			return false
		}
		seen[key] = true
	}
	return true
}

// bounds conforms the two ends of a range.
func (c *Checker) bounds(v *modelv1.Value, where site) *modelv1.Value {
	lower := true
	v = value.Rewrite(v, func(end *modelv1.Value) *modelv1.Value {
		noun := "the upper bound"
		if lower {
			noun, lower = "the lower bound", false
		} else if end.GetText() == value.Unbounded {
			return end
		}
		c.enter(step{noun: noun})
		defer c.leave()
		if value.IsNull(end) {
			c.mismatch(end, shape{primitive: Integer}, where.of(end))
			return nil
		}
		return c.conform(end, integers, where)
	})
	if v == nil || !c.ascending(v, where) {
		return nil
	}
	return v
}

func (c *Checker) ascending(bounds *modelv1.Value, where site) bool {
	ends := bounds.GetList().GetItems()
	if order, ok := value.Compare(ends[0], ends[1]); ok && order > 0 && ends[1].GetText() != value.Unbounded {
		c.errorf(diag.TypeMismatch, where, "%s is %s, but the lower bound must come first", c.subject(), where.describe(bounds))
		return false
	}
	return true
}
