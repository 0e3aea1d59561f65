package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

const outputsFile = "$TUTTI_OUTPUTS"

// harvest turns what one script gave back into attributes.
type harvest struct {
	*reading
	step *modelv1.Step
	// The text of the secrets that the script was given.
	secrets  [][]byte
	assigned attributes
	// allSecret is set where every output is a secret.
	allSecret bool
}

// assignments reads a successful task's outputs by the types of the attributes
// that they map to. The note names outputs that are missing or have no place to go.
func (d *Deployment) assignments(index uint32, result *modelv1.Result) (assignments []*modelv1.Assignment, note string, err error) {
	step := d.plan.GetSteps()[index]
	declared := plan.Operation(d.graph, step).GetOutputs()
	if len(declared) == 0 && len(result.GetOutputsFile()) == 0 {
		return nil, "", nil
	}
	h := &harvest{reading: d.read(), step: step, secrets: d.secretsOf(step), assigned: attributes{}}
	given, err := h.given(result)
	if err == nil {
		err = h.checkCall(given)
	}
	if err != nil {
		return nil, "", err
	}
	var notes []string
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if _, ok := given[name]; !ok {
			notes = append(notes, fmt.Sprintf("did not set its output %q", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		targets := h.targets(name)
		if len(targets) == 0 {
			notes = append(notes, fmt.Sprintf("wrote %q to %s, but no output or attribute has that name", name, outputsFile))
		}
		for _, target := range targets {
			if err := h.assign(target, name, given[name]); err != nil {
				return nil, "", fmt.Errorf("output %q: %w", name, err)
			}
		}
	}
	if err := h.err(); err != nil {
		return nil, "", err
	}
	if err := d.recheck(h.assigned); err != nil {
		return nil, "", err
	}
	return h.assigned.list(), strings.Join(notes, "; "), nil
}

// output is a shell variable's text or, where value is set, an entry of the file.
type output struct {
	text  string
	value *modelv1.Value
}

func (h *harvest) given(result *modelv1.Result) (map[string]output, error) {
	given := map[string]output{}
	for name, text := range result.GetVariables() {
		if !utf8.Valid(text) {
			return nil, fmt.Errorf("output %q is not UTF-8 text", name)
		}
		given[name] = output{text: string(text)}
	}
	document := yamlfile.ReadValue(outputsFile, result.GetOutputsFile(), &h.diagnostics)
	if err := h.err(); err != nil {
		return nil, fmt.Errorf("%s: %w", outputsFile, err)
	}
	if document.GetMap() == nil && !value.IsNull(document) {
		return nil, fmt.Errorf("%s must hold a YAML or JSON map, not %s", outputsFile, value.KindName(document))
	}
	for _, entry := range document.GetMap().GetEntries() {
		given[value.String(entry.GetKey())] = output{text: value.String(entry.GetValue()), value: entry.GetValue()}
	}
	return given, nil
}

// targets returns where an output is kept.
func (h *harvest) targets(name string) []*modelv1.Reference {
	owner := ownerOf(h.step)
	var targets []*modelv1.Reference
	definition, declared := plan.Operation(h.graph, h.step).GetOutputs()[name]
	if declared {
		targets = append(targets, &modelv1.Reference{Owner: owner, Operation: h.step.GetInterface() + "." + h.step.GetOperation(), Name: name})
	}
	if mapping := definition.GetMapping().GetReference(); mapping != nil {
		return append(targets, mapping)
	}
	if namesake := (&modelv1.Reference{Owner: owner, Name: name}); !declared && h.graph.Definition(namesake) != nil {
		targets = append(targets, namesake)
	}
	return targets
}

func (h *harvest) assign(target *modelv1.Reference, name string, given output) error {
	key, subject := topology.AttributeOf(target), fmt.Sprintf("output %q", name)
	// The outputs of a workflow's implementation have no owner in the graph.
	definition := cmp.Or(h.graph.Definition(target), plan.Operation(h.graph, h.step).GetOutputs()[name])
	// What holds a secret is a secret, whatever its definition says.
	secret := slices.ContainsFunc(h.secrets, func(secret []byte) bool { return strings.Contains(given.text, string(secret)) })
	if secret || h.allSecret {
		definition = &modelv1.Definition{Schema: definition.GetSchema(), Required: definition.GetRequired(), Sensitive: true}
	}
	var v *modelv1.Value
	switch {
	case len(target.GetPath()) > 0:
		whole := cmp.Or(h.assigned[key], h.current(key).value)
		whole, err := withPart(whole, target.GetPath(), cmp.Or(given.value, value.Text(given.text)))
		if err != nil {
			return err
		}
		v = h.checker().Conform(whole, definition, subject)
	case given.value != nil:
		v = h.checker().Conform(given.value, definition, subject)
	default:
		v = h.checker().ReadText(given.text, definition, subject)
	}
	if !value.IsNull(v) {
		h.assigned[key] = v
	}
	return nil
}

// withPart returns whole with the part at path replaced, or added to its map.
func withPart(whole *modelv1.Value, path []*modelv1.Value, part *modelv1.Value) (*modelv1.Value, error) {
	if len(path) == 0 {
		return part, nil
	}
	key := path[0]
	if items := slices.Clone(whole.GetList().GetItems()); whole.GetList() != nil {
		i := key.GetInteger()
		if !value.IsInt(key) || i < 0 || i >= int64(len(items)) {
			return nil, fmt.Errorf("the list that it maps into has no item %s", value.Describe(key))
		}
		var err error
		items[i], err = withPart(items[i], path[1:], part)
		return value.InPlaceOf(value.List(items...), whole), err
	}
	if whole.GetMap() == nil && !value.IsNull(whole) {
		return nil, errors.New("it maps into a value that is neither a list nor a map")
	}
	entries := slices.Clone(whole.GetMap().GetEntries())
	i := slices.IndexFunc(entries, func(entry *modelv1.Entry) bool { return value.Equal(entry.GetKey(), key) })
	if i < 0 {
		i, entries = len(entries), append(entries, nil)
	}
	inner, err := withPart(entries[i].GetValue(), path[1:], part)
	entries[i] = &modelv1.Entry{Key: key, Value: inner}
	return value.InPlaceOf(value.Map(entries...), value.OrNull(whole)), err
}

func (d *Deployment) secretsOf(step *modelv1.Step) [][]byte {
	// An error here leaves out only inputs that the script cannot have had.
	inputs, _ := d.inputs(step, d.stager(step))
	return value.Secrets(inputs)
}
