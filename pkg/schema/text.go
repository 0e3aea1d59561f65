package schema

import (
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// ReadText reads a command-line input or a script's variable by its declared
// type, and conforms it. A string, or text with no type, stays exactly as it
// is given. Lists, maps and complex values are written in YAML or JSON.
func (c *Checker) ReadText(text string, d *modelv1.Definition, subject string) *modelv1.Value {
	defer func(mode Mode) { c.Mode = mode }(c.Mode)
	c.Mode = Convert
	return c.Conform(value.Text(text), d, subject)
}

// readYAML reads a list or a map from the text v.
func (c *Checker) readYAML(v *modelv1.Value, t shape, where site) *modelv1.Value {
	// These findings have places in no file, and may quote a secret.
	var problems diag.List
	read := yamlfile.ReadValue("", []byte(v.GetText()), &problems)
	if problems.Errors() == 0 && (read.GetList() != nil || read.GetMap() != nil) {
		return value.InPlaceOf(withoutRanges(read), v)
	}
	finding := c.mismatch(v, t, where).Hintf("write it in YAML or JSON, such as [a, b] or {key: value}")
	if problems.Errors() > 0 && !c.secretNearby() {
		finding.Hintf("as YAML or JSON: %s", problems.All()[0].GetMessage())
	}
	return nil
}

func withoutRanges(v *modelv1.Value) *modelv1.Value {
	return value.At(value.Rewrite(v, withoutRanges), nil)
}
