package schema

import (
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// complex conforms a value of a data type that has properties, here called fields.
func (c *Checker) complex(v *modelv1.Value, t shape, where site) *modelv1.Value {
	fields := t.data.GetProperties()
	given := value.RewriteEntries(v, func(entry *modelv1.Entry) (key, item *modelv1.Value) {
		return entry.GetKey(), c.field(entry, t, where)
	})

	var absent []string
	for name, d := range fields {
		if (d.GetRequired() || preset(d) != nil) && !hasField(v, name) {
			absent = append(absent, name)
		}
	}
	if len(absent) == 0 {
		return given
	}
	if given == nil {
		absent = withoutMisspelt(absent, v, fields)
	}
	slices.Sort(absent)
	entries := slices.Clone(given.GetMap().GetEntries())
	for _, name := range absent {
		item := c.absentField(value.Text(name), fields[name], where)
		if item == nil && preset(fields[name]) != nil {
			// Going on would expand the same broken default once for every way to reach it.
			return nil
		}
		if item == nil {
			given = nil
		}
		entries = append(entries, value.Entry(name, item))
	}
	if given == nil {
		return nil
	}
	return value.InPlaceOf(value.Map(entries...), v)
}

// withoutMisspelt drops the absent fields that an unknown one is a slip for, as
// that has been reported.
func withoutMisspelt(absent []string, v *modelv1.Value, fields map[string]*modelv1.Definition) []string {
	for _, entry := range v.GetMap().GetEntries() {
		if name := entry.GetKey().GetText(); fields[name] == nil {
			meant, _ := diag.Nearest(name, slices.Values(absent))
			absent = slices.DeleteFunc(absent, func(field string) bool { return field == meant })
		}
	}
	return absent
}

func hasField(v *modelv1.Value, name string) bool {
	return slices.ContainsFunc(v.GetMap().GetEntries(), func(entry *modelv1.Entry) bool { return entry.GetKey().GetText() == name })
}

// preset returns what a field holds when it is not given, or nil.
func preset(d *modelv1.Definition) *modelv1.Value {
	switch {
	case !value.IsNull(d.GetValue()):
		return d.GetValue()
	case !value.IsNull(d.GetDefault()):
		return d.GetDefault()
	}
	return nil
}

func (c *Checker) field(entry *modelv1.Entry, t shape, where site) *modelv1.Value {
	key, item := entry.GetKey(), value.OrNull(entry.GetValue())
	d := t.data.GetProperties()[key.GetText()]
	switch {
	case d == nil:
		return c.unknownField(key, item, t, where)
	case value.IsNull(item) && c.Mode != Strict && (d.GetRequired() || preset(d) != nil):
		return c.absentField(key, d, where.of(key))
	}
	c.enter(step{noun: "field", key: key})
	defer c.leave()
	item = c.conformTo(item, d, where)
	if item == nil || value.IsNull(d.GetValue()) || !value.Known(item) || !value.Known(d.GetValue()) {
		return item
	}
	fixed := c.presetOf(d, where)
	if fixed == nil {
		return nil
	}
	if where = where.of(item); !value.Equal(item, fixed) {
		c.errorf(diag.FixedValue, where, "%s is %s, but is fixed at %s", c.subject(), where.describe(item), where.describe(fixed)).
			Relatedf(d.GetValue().GetRange(), "fixed here")
		return nil
	}
	return item
}

func (c *Checker) unknownField(key, item *modelv1.Value, t shape, where site) *modelv1.Value {
	if c.Mode == Convert {
		// A function may give a value of a derived type, and a value does not name its type.
		declared, sensitive := false, false
		for name, data := range c.Types.GetData() {
			if d := data.GetProperties()[key.GetText()]; d != nil && Derives(c.Types.GetData(), name, t.schema.GetType()) {
				declared, sensitive = true, sensitive || d.GetSensitive()
			}
		}
		if declared {
			return c.conformTo(item, &modelv1.Definition{Sensitive: sensitive}, where)
		}
	}
	where = where.of(key)
	// Without a space after its colon, {token:abc} is one key that holds the secret.
	where.sensitive = where.sensitive || value.IsNull(item) && c.secretNearby()
	c.errorf(diag.UnknownField, where, "%s has the unknown field %s", c.subject(), where.describe(key)).
		Suggest(value.String(key), maps.Keys(t.data.GetProperties())).
		Relatedf(t.data.GetRange(), "%s is defined here", t.schema.GetType())
	return nil
}

// absentField gives a field its preset value, or reports that it needs one.
func (c *Checker) absentField(key *modelv1.Value, d *modelv1.Definition, where site) *modelv1.Value {
	if preset(d) == nil {
		c.errorf(diag.MissingField, where, "%s needs the field %q", c.subject(), key.GetText()).
			Relatedf(d.GetRange(), "required here")
		return nil
	}
	c.enter(step{noun: "field", key: key})
	defer c.leave()
	return c.presetOf(d, where)
}

// presetOf conforms a field's preset value once, for every value to share.
func (c *Checker) presetOf(d *modelv1.Definition, where site) *modelv1.Value {
	v, begun := c.defaults[d]
	if v != nil {
		return v
	}
	where = where.of(preset(d))
	if begun {
		c.errorf(diag.RecursiveDefault, where, "the default of %s contains itself, and so has no end", c.subject())
		return nil
	}
	if c.defaults == nil {
		c.defaults = map[*modelv1.Definition]*modelv1.Value{}
	}
	c.defaults[d] = nil
	where.operand = false
	v = c.conformTo(preset(d), d, where)
	delete(c.defaults, d)
	if v == nil {
		return nil
	}
	if value.Size(v) > value.MaxSize {
		c.errorf(diag.LimitExceeded, where, "the default of %s is larger than the limit of %d MiB", c.subject(), value.MaxSize>>20)
		return nil
	}
	c.defaults[d] = v
	return v
}
