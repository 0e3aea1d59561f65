package function

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func isCollection(v *modelv1.Value) bool { return v.GetList() != nil || v.GetMap() != nil }

// set holds values by their value.Key.
type set map[string]bool

func setOf(values []*modelv1.Value) set {
	s := make(set, len(values))
	for _, v := range values {
		s[value.Key(v)] = true
	}
	return s
}

func (s set) has(v *modelv1.Value) bool   { return s[value.Key(v)] }
func (s set) lacks(v *modelv1.Value) bool { return !s.has(v) }

// A quantifier says how much of the second argument a has_ function looks for.
type quantifier int

const (
	theOne quantifier = iota
	allOf
	anyOf
)

func has(members func(call) ([]*modelv1.Value, error), q quantifier) func(call) (*modelv1.Value, error) {
	return func(c call) (*modelv1.Value, error) {
		if value.IsNull(c.arguments[0]) {
			return no, nil
		}
		present, err := members(c)
		if err != nil {
			return nil, err
		}
		wanted := c.arguments[1:]
		if q != theOne {
			if wanted, err = c.list(1); err != nil {
				return nil, err
			}
		}
		if len(present) > 0 {
			wanted = slices.Clone(wanted)
			for i := range wanted {
				if wanted[i], err = c.like(wanted[i], present[0]); err != nil {
					return nil, err
				}
			}
		}
		if q == allOf {
			return truth(!slices.ContainsFunc(wanted, setOf(present).lacks)), nil
		}
		return truth(slices.ContainsFunc(wanted, setOf(present).has)), nil
	}
}

func entries(c call) ([]*modelv1.Value, error) {
	if list := c.arguments[0].GetList(); list != nil {
		return list.GetItems(), nil
	}
	return column(c, (*modelv1.Entry).GetValue, "a list or a map")
}

func keys(c call) ([]*modelv1.Value, error) { return column(c, (*modelv1.Entry).GetKey, "a map") }

func column(c call, pick func(*modelv1.Entry) *modelv1.Value, want string) ([]*modelv1.Value, error) {
	if c.arguments[0].GetMap() == nil {
		return nil, c.wrong(0, want)
	}
	var picked []*modelv1.Value
	for _, entry := range c.arguments[0].GetMap().GetEntries() {
		picked = append(picked, pick(entry))
	}
	return picked, nil
}

// allItems returns the items of all the arguments, which must be lists.
func (c call) allItems() ([]*modelv1.Value, error) {
	var all []*modelv1.Value
	size := 0
	for i, argument := range c.arguments {
		items, err := c.list(i)
		if err != nil {
			return nil, err
		}
		if size += value.Size(argument); size > value.MaxSize {
			return nil, errTooLarge
		}
		all = append(all, items...)
	}
	return all, nil
}

func union(c call) (*modelv1.Value, error) {
	items, err := c.allItems()
	seen := set{}
	return value.List(slices.DeleteFunc(items, func(item *modelv1.Value) bool {
		key := value.Key(item)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})...), err
}

func intersection(c call) (*modelv1.Value, error) {
	all, err := union(c)
	items := all.GetList().GetItems()
	for _, argument := range c.arguments {
		items = slices.DeleteFunc(items, setOf(argument.GetList().GetItems()).lacks)
	}
	return value.List(items...), err
}
