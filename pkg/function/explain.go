package function

import (
	"fmt"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// listedItems is how many allowed values an explanation names.
const listedItems = 12

// demands holds what each test asks of its first argument, to be followed by its second.
var demands = map[string]string{
	"equal":            "be",
	"greater_than":     "be greater than",
	"greater_or_equal": "be at least",
	"less_than":        "be less than",
	"less_or_equal":    "be at most",
	"pattern":          "match the pattern",
	"matches":          "match the pattern",
	"has_prefix":       "begin with",
	"has_suffix":       "end with",
	"contains":         "contain",
	"has_entry":        "have the entry",
	"has_key":          "have the key",
	"has_all_entries":  "have all the entries",
	"has_all_keys":     "have all the keys",
	"has_any_entry":    "have one of the entries",
	"has_any_key":      "have one of the keys",
}

// Explain says what a clause asks of the value that it tests, in words that
// follow "must": "be one of 1, 2, 4". If that value is sensitive, the words do
// not say what it could be. Explain reports false for a clause that it has no
// words for.
func Explain(clause *modelv1.Value, sensitive bool) (string, bool) {
	name, arguments := clause.GetCall().GetFunction(), clause.GetCall().GetArguments()
	switch {
	case name == "and" || name == "or":
		return explainAll(arguments, name, sensitive)
	case name == "not" && len(arguments) == 1:
		words, ok := Explain(arguments[0], sensitive)
		return "not " + words, ok && !isCompound(arguments[0])
	case len(arguments) != 2 || !value.Known(arguments[1]):
		return "", false
	}
	subject, operand := arguments[0].GetCall(), arguments[1]
	if subject.GetFunction() == "length" && len(subject.GetArguments()) == 1 && isTested(subject.GetArguments()[0]) {
		words, ok := demand(name, operand)
		words = strings.TrimPrefix(words, "be ")
		if strings.HasSuffix(name, "equal") {
			words = "of " + words
		}
		return "have a length " + words, ok
	}
	if sensitive && (name == "equal" || name == "valid_values") {
		return "be one of the allowed values", isTested(arguments[0])
	}
	words, ok := demand(name, operand)
	return words, ok && isTested(arguments[0])
}

// isTested reports whether v reads the whole value of a validation, or a node filter's property.
func isTested(v *modelv1.Value) bool {
	name := v.GetCall().GetFunction()
	return name == "value" && len(v.GetCall().GetArguments()) == 0 || name == "get_property"
}

func isCompound(clause *modelv1.Value) bool {
	name := clause.GetCall().GetFunction()
	return name == "and" || name == "or"
}

func explainAll(clauses []*modelv1.Value, conjunction string, sensitive bool) (string, bool) {
	parts := make([]string, len(clauses))
	for i, clause := range clauses {
		words, ok := Explain(clause, sensitive)
		if !ok {
			return "", false
		}
		if isCompound(clause) {
			words = "(" + words + ")"
		}
		parts[i] = words
	}
	return strings.Join(parts, " "+conjunction+" "), true
}

func demand(test string, operand *modelv1.Value) (string, bool) {
	items := operand.GetList().GetItems()
	show := func(i int) string { return value.Describe(value.Part(items[i], operand)) }
	switch {
	case test == "in_range" && len(items) == 2 && items[1].GetText() == value.Unbounded:
		return "be at least " + show(0), true
	case test == "in_range" && len(items) == 2:
		return fmt.Sprintf("be between %s and %s", show(0), show(1)), true
	case test == "valid_values" && len(items) > 0:
		shown := make([]string, min(len(items), listedItems))
		for i := range shown {
			shown[i] = show(i)
		}
		words := "be one of " + strings.Join(shown, ", ")
		if len(items) > len(shown) {
			words += fmt.Sprintf(" and %d more", len(items)-len(shown))
		}
		return words, true
	}
	words, ok := demands[test]
	return words + " " + value.Describe(operand), ok
}
