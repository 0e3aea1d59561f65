package complete

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// KeepInputs adds an earlier revision's inputs to those that are given, as far as a template still takes them.
func KeepInputs(template *modelv1.Template, given, kept *modelv1.Inputs, diagnostics *diag.List) *modelv1.Inputs {
	inputs := &modelv1.Inputs{Values: map[string]*modelv1.Value{}, Texts: map[string]string{}}
	proto.Merge(inputs, given)
	names := slices.AppendSeq(slices.Collect(maps.Keys(kept.GetValues())), maps.Keys(kept.GetTexts()))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		_, givenAsText := given.GetTexts()[name]
		switch d := template.GetInputs()[name]; {
		case givenAsText || given.GetValues()[name] != nil:
			continue
		case d == nil:
			diagnostics.Warnf(diag.DroppedInput, template.GetRange(), "the template no longer has the input %q, so its value is dropped", name)
			continue
		case d.GetValue() != nil:
			diagnostics.Warnf(diag.DroppedInput, d.GetRange(), "the input %q now has a fixed value, so the one that it was given is dropped", name).Sensitive(true)
			continue
		}
		if text, ok := kept.GetTexts()[name]; ok {
			inputs.Texts[name] = text
		} else {
			inputs.Values[name] = kept.GetValues()[name]
		}
		if slices.Contains(kept.GetSensitive(), name) {
			inputs.Sensitive = append(inputs.Sensitive, name)
		}
	}
	return inputs
}
