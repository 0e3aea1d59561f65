package grammar

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func nameOf(n *yamlfile.Node) syntax.Name { return syntax.Name{Text: n.Text, Range: n.Range()} }

// name decodes a reference to something.
func (d *decoder) name(e entry) syntax.Name {
	if e.Value.Kind == yamlfile.Null || e.Value.Text == "" || e.Value.Kind != yamlfile.Text && !d.version1 {
		if e.Value.Kind == yamlfile.Text {
			d.invalid(e.Value, "expected a name for %q, found an empty string", e.Key.Text)
		} else {
			d.mismatch(e, "a name")
		}
		return syntax.Name{Range: e.Value.Range()}
	}
	return nameOf(e.Value)
}

func (d *decoder) names(e entry) []syntax.Name { return listOf(d, d.name)(e) }

// text decodes a string. In 1.x, any scalar is read as it was typed.
func (d *decoder) text(e entry) string {
	switch {
	case e.Value.Kind == yamlfile.Null:
		d.slip(e.Key, "%q is empty", e.Key.Text).Hintf("remove it")
		return ""
	case !e.Value.IsScalar(), e.Value.Kind != yamlfile.Text && !d.version1:
		d.mismatch(e, "a string")
	}
	return e.Value.Text
}

func (d *decoder) description(e entry) string { return strings.TrimSpace(d.text(e)) }

func (d *decoder) boolean(e entry) *bool {
	if !d.expect(e, yamlfile.Boolean) {
		return new(false)
	}
	if lower := strings.ToLower(e.Value.Text); lower != e.Value.Text && !d.version1 {
		d.invalid(e.Value, "%s is not a boolean", e.Value.Text).Hintf("write %s", lower)
	}
	return new(e.Value.Bool())
}

// oneOf decodes one of a few words. It gives "" after an error.
func (d *decoder) oneOf(words ...string) func(entry) string {
	return func(e entry) string {
		word := d.name(e).Text
		if word == "" || slices.Contains(words, word) {
			return word
		}
		d.invalid(e.Value, "%q cannot be %q", e.Key.Text, word).
			Hintf("it can be: %s", strings.Join(words, ", ")).Suggest(word, slices.Values(words))
		return ""
	}
}

func (d *decoder) version(e entry) string {
	text := e.Value.Text
	if kind := e.Value.Kind; kind != yamlfile.Float && kind != yamlfile.Integer {
		text = d.text(e)
	} else if kind == yamlfile.Float && !d.version1 {
		d.diagnostics.Warnf(diag.Nonstandard, e.Value.Range(), "YAML reads the version %s as a number", text).Hintf("put it in quotes")
	}
	if _, err := value.ParseVersion(text); text != "" && (err != nil || !d.version1 && !strings.Contains(text, ".")) {
		d.invalid(e.Value, "%q is not a version", text).Hintf("write major.minor[.fix[.qualifier[-build]]], such as 1.0")
	}
	return text
}

func (d *decoder) metadata(e entry) map[string]*modelv1.Value {
	if !d.section(e, yamlfile.Map) {
		return nil
	}
	metadata := make(map[string]*modelv1.Value, len(e.Value.Entries))
	for _, child := range e.Value.Entries {
		if d.named(child) {
			metadata[child.Key.Text] = child.Value.Value()
		}
	}
	return metadata
}

// bounds decodes [min, max], in which max may be UNBOUNDED. It gives nil after an error.
func (d *decoder) bounds(e entry) *modelv1.Bounds {
	if items := e.Value.Items; len(items) == 2 && items[0].Kind == yamlfile.Integer && items[0].Int() >= 0 {
		bounds := &modelv1.Bounds{Min: uint64(items[0].Int())}
		if items[1].Text == "UNBOUNDED" {
			return bounds
		}
		if items[1].Kind == yamlfile.Integer && items[1].Int() >= items[0].Int() {
			bounds.Max = new(uint64(items[1].Int()))
			return bounds
		}
	}
	d.invalid(e.Value, "%q must be [min, max], with min from 0 up and max no less than min, or UNBOUNDED", e.Key.Text)
	return nil
}

// countFrom decodes a whole number that is no less than least.
func (d *decoder) countFrom(least int64) func(entry) uint32 {
	const most = 1<<31 - 1
	return func(e entry) uint32 {
		if e.Value.Kind != yamlfile.Integer || e.Value.Int() < least || e.Value.Int() > most {
			d.invalid(e.Value, "%q must be a whole number, from %d to %d", e.Key.Text, least, most)
			return 0
		}
		return uint32(e.Value.Int())
	}
}
