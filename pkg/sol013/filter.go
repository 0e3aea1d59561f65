package sol013

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// filter is clause 5.2's. Conditions whose paths differ only in the last name are
// a group, which one and the same entry of an array must satisfy.
type filter [][]condition

type condition struct {
	operator string
	path     []string
	values   []string
}

// mapKeys, as the last name of a path, stands for the keys of a map. It is what
// "@key" is read as, and is not UTF-8, so that no attribute has this name.
const mapKeys = "\xff"

func badFilter(format string, args ...any) error {
	return Problem(http.StatusBadRequest, "filter: "+format, args...)
}

func parseFilter(text string) (filter, error) {
	var f filter
	for {
		c, rest, err := parseCondition(text)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(f, func(group []condition) bool { return slices.Equal(group[0].prefix(), c.prefix()) }); i >= 0 {
			f[i] = append(f[i], c)
		} else {
			f = append(f, []condition{c})
		}
		if rest == "" {
			return f, nil
		}
		var joined bool
		if text, joined = strings.CutPrefix(rest, ";"); !joined {
			return nil, badFilter("join expressions with a semicolon")
		}
	}
}

func parseCondition(text string) (c condition, rest string, err error) {
	rest, opened := strings.CutPrefix(text, "(")
	parts := strings.SplitN(rest, ",", 3)
	if !opened || len(parts) < 3 {
		return c, "", badFilter("write each expression as (operator,attribute,value)")
	}
	c.operator = parts[0]
	if c.path, err = parsePath(parts[1]); err != nil {
		return c, "", err
	}
	if c.values, rest, err = parseValues(parts[2]); err != nil {
		return c, "", err
	}
	switch c.operator {
	case "in", "nin", "cont", "ncont":
	case "eq", "neq", "gt", "gte", "lt", "lte":
		if len(c.values) > 1 {
			err = badFilter("%s takes one value; put one that has a comma in single quotes", c.operator)
		}
	default:
		err = badFilter("%.20q is not one of eq, neq, gt, gte, lt, lte, in, nin, cont and ncont", c.operator)
	}
	return c, rest, err
}

func parsePath(text string) ([]string, error) {
	path := strings.Split(text, "/")
	unescape := strings.NewReplacer("~0", "~", "~1", "/", "~a", ",", "~b", "@")
	for i, name := range path {
		switch {
		case name == "":
			return nil, Problem(http.StatusBadRequest, "%.80q is not the name of an attribute", text)
		case name == "@key" && i == len(path)-1:
			path[i] = mapKeys
		default:
			path[i] = unescape.Replace(name)
		}
	}
	return path, nil
}

// parseValues reads up to and including the closing bracket.
func parseValues(text string) (values []string, rest string, err error) {
	for {
		value, rest := cutValue(text)
		if rest == "" || rest == text || rest[0] != ',' && rest[0] != ')' {
			return nil, "", badFilter("a value is missing or not closed; put one that has any of ,)' in single quotes, and write ' twice")
		}
		values, text = append(values, value), rest[1:]
		if rest[0] == ')' {
			return values, text, nil
		}
	}
}

func cutValue(text string) (value, rest string) {
	if !strings.HasPrefix(text, "'") {
		end := max(strings.IndexAny(text, ",)'"), 0)
		return text[:end], text[end:]
	}
	var parts []string
	for rest = text; strings.HasPrefix(rest, "'"); {
		value, rest, _ = strings.Cut(rest[1:], "'")
		parts = append(parts, value)
	}
	return strings.Join(parts, "'"), rest
}

func (c condition) prefix() []string { return c.path[:len(c.path)-1] }

func (f filter) matches(item map[string]any) (bool, error) {
	all := true
	for _, group := range f {
		some := false
		for _, holder := range descend(item, group[0].prefix()) {
			ok, err := satisfies(holder, group)
			if err != nil {
				return false, err
			}
			some = some || ok
		}
		all = all && some
	}
	return all, nil
}

// descend returns what a path leads to, through every entry of each array.
func descend(v any, path []string) []any {
	if list, ok := v.([]any); ok {
		var found []any
		for _, entry := range list {
			found = append(found, descend(entry, path)...)
		}
		return found
	}
	if v == nil {
		return nil
	}
	if len(path) == 0 {
		return []any{v}
	}
	object, _ := v.(map[string]any)
	if path[0] != mapKeys {
		return descend(object[path[0]], path[1:])
	}
	var keys []any
	for key := range maps.Keys(object) {
		keys = append(keys, key)
	}
	return keys
}

// satisfies holds for no condition on an attribute that is absent.
func satisfies(holder any, group []condition) (bool, error) {
	all := true
	for _, c := range group {
		leaves := descend(holder, c.path[len(c.path)-1:])
		if slices.ContainsFunc(leaves, func(v any) bool { _, structured := v.(map[string]any); return structured }) {
			return false, badFilter("%.80q has a structure; name one of its attributes", strings.Join(c.path, "/"))
		}
		all = all && slices.ContainsFunc(leaves, c.holds)
	}
	return all, nil
}

func (c condition) holds(v any) bool {
	orders := func(wanted ...int) bool {
		return slices.ContainsFunc(c.values, func(value string) bool {
			order, ok := compare(v, value)
			return ok && slices.Contains(wanted, order)
		})
	}
	switch c.operator {
	case "eq", "in":
		return orders(0)
	case "neq", "nin":
		return !orders(0)
	case "gt":
		return orders(1)
	case "gte":
		return orders(0, 1)
	case "lt":
		return orders(-1)
	case "lte":
		return orders(-1, 0)
	}
	text, ok := v.(string)
	contains := slices.ContainsFunc(c.values, func(part string) bool { return strings.Contains(text, part) })
	return ok && contains == (c.operator == "cont")
}

// compare reads a filter's value as the type of the attribute.
func compare(attribute any, value string) (order int, ok bool) {
	switch v := attribute.(type) {
	case float64:
		number, err := strconv.ParseFloat(value, 64)
		return cmp.Compare(v, number), err == nil
	case bool:
		return 0, strconv.FormatBool(v) == value
	case string:
		left, leftErr := time.Parse(time.RFC3339, v)
		right, rightErr := time.Parse(time.RFC3339, value)
		if leftErr == nil && rightErr == nil {
			return left.Compare(right), true
		}
		return strings.Compare(v, value), true
	}
	return 0, false
}
