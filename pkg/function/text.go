package function

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func length(c call) (*modelv1.Value, error) {
	var count int
	switch kind := c.arguments[0].GetKind().(type) {
	case nil:
		// What is unset has no length, and so passes no test of its length.
		return value.Null(), nil
	case *modelv1.Value_Text:
		count = utf8.RuneCountInString(kind.Text)
	case *modelv1.Value_Bytes:
		count = len(kind.Bytes)
	case *modelv1.Value_List:
		count = len(kind.List.GetItems())
	case *modelv1.Value_Map:
		count = len(kind.Map.GetEntries())
	default:
		return nil, c.wrong(0, "a string, a list or a map")
	}
	return value.Int(int64(count)), nil
}

func concat(c call) (*modelv1.Value, error) {
	if c.arguments[0].GetList() == nil {
		return c.joined(c.arguments, "", "argument")
	}
	items, err := c.allItems()
	return value.List(items...), err
}

func join(c call) (*modelv1.Value, error) {
	items, err := c.list(0)
	if err != nil {
		return nil, err
	}
	delimiter := ""
	if len(c.arguments) == 2 {
		if isCollection(c.arguments[1]) {
			return nil, c.wrong(1, "a string")
		}
		delimiter = value.String(c.arguments[1])
	}
	return c.joined(items, delimiter, "item")
}

// joined writes out parts, each of which a message calls by noun.
func (c call) joined(parts []*modelv1.Value, delimiter, noun string) (*modelv1.Value, error) {
	var text strings.Builder
	for i, part := range parts {
		if isCollection(part) {
			return nil, fmt.Errorf("%s %d is %s, but must be a string", noun, i+1, value.KindName(part))
		}
		if value.IsNull(part) {
			c.evaluator.Diagnostics.Warnf(diag.NullArgument, c.source.GetRange(),
				"%s: %s %d has no value, and counts as an empty string", c.name(), noun, i+1).
				Sensitive(c.sensitive() || value.Sensitive(c.evaluator.whole))
		}
		if i > 0 {
			text.WriteString(delimiter)
		}
		piece := value.String(part)
		if text.Len()+len(piece) > value.MaxSize {
			return nil, errTooLarge
		}
		text.WriteString(piece)
	}
	return value.Text(text.String()), nil
}

// token takes a run of separators as one: substrings are "separated by one or
// more token characters" (TOSCA 2.0 section 10.2.3.4).
func token(c call) (*modelv1.Value, error) {
	subject, separators, index := c.arguments[0], c.arguments[1], c.arguments[2]
	switch {
	case isCollection(subject) || value.IsNull(subject):
		return nil, c.wrong(0, "a string")
	case isCollection(separators) || value.String(separators) == "":
		return nil, c.wrong(1, "a string of one or more separators")
	case !value.IsInt(index) || index.GetInteger() < 0:
		return nil, c.wrong(2, "an index, counted from 0")
	}
	isSeparator := map[rune]bool{}
	for _, r := range value.String(separators) {
		isSeparator[r] = true
	}
	remaining := index.GetInteger()
	for part := range strings.FieldsFuncSeq(value.String(subject), func(r rune) bool { return isSeparator[r] }) {
		if remaining == 0 {
			return value.Text(part), nil
		}
		remaining--
	}
	return nil, fmt.Errorf("%s has no token at index %s, counted from 0", c.describe(subject), c.describe(index))
}

func hasPrefix(c call) (*modelv1.Value, error) { return findSequence(c, strings.HasPrefix) }
func hasSuffix(c call) (*modelv1.Value, error) { return findSequence(c, strings.HasSuffix) }
func contains(c call) (*modelv1.Value, error)  { return findSequence(c, strings.Contains) }

// findSequence looks for a string in a string, or for a list in a list.
func findSequence(c call, find func(whole, part string) bool) (*modelv1.Value, error) {
	whole, part := c.arguments[0], c.arguments[1]
	switch {
	case value.IsNull(whole):
		return no, nil
	case value.IsText(whole) && value.IsText(part):
		return truth(find(whole.GetText(), part.GetText())), nil
	case whole.GetList() != nil && part.GetList() != nil:
		return truth(find(spell(whole), spell(part))), nil
	case value.IsText(whole) || whole.GetList() != nil:
		return nil, c.wrong(1, value.KindName(whole))
	}
	return nil, c.wrong(0, "a string or a list")
}

// spell writes a list so that searching the text finds only whole items.
func spell(list *modelv1.Value) string {
	var text []byte
	for _, item := range list.GetList().GetItems() {
		text = fmt.Appendf(text, "<%x>", value.Key(item))
	}
	return string(text)
}
