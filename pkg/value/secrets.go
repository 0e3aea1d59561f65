package value

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Secrets returns the texts by which a script could give away a sensitive input.
func Secrets(inputs map[string]*modelv1.Value) [][]byte {
	found := secrets{}
	for _, input := range inputs {
		found.search(input, false)
	}
	var texts [][]byte
	for _, text := range slices.Sorted(maps.Keys(found)) {
		texts = append(texts, []byte(text))
	}
	return texts
}

type secrets map[string]bool

func (s secrets) search(v *modelv1.Value, sensitive bool) {
	sensitive = sensitive || v.GetSensitive()
	switch {
	case v.GetList() != nil:
		for _, item := range v.GetList().GetItems() {
			s.search(item, sensitive)
		}
	case v.GetMap() != nil:
		for _, entry := range v.GetMap().GetEntries() {
			s.search(entry.GetKey(), false)
			s.search(entry.GetValue(), sensitive)
		}
	case sensitive && !IsNull(v):
		s.addLeaf(v)
	}
}

func (s secrets) addLeaf(v *modelv1.Value) {
	text := String(v)
	s.add(text)
	// Within a list or a map, it reaches the script as JSON.
	s.add(strings.TrimSuffix(strings.TrimPrefix(string(AppendJSON(nil, v)), `"`), `"`))
	for line := range strings.Lines(text) {
		// A line such as "}" tells nothing, and masking it would shred the output.
		if strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			s.add(strings.TrimSpace(line))
		}
	}
}

func (s secrets) add(text string) {
	if strings.TrimSpace(text) != "" {
		s[text] = true
		s[strings.ReplaceAll(text, `'`, `'\''`)] = true // as `set -x` prints it
	}
}
