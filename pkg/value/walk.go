package value

import (
	"cmp"
	"fmt"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Contains reports whether match holds for v or for any part of it: an item, a
// key, an entry, an argument or a step of a reference's path.
func Contains(v *modelv1.Value, match func(*modelv1.Value) bool) bool {
	if match(v) {
		return true
	}
	for _, entry := range v.GetMap().GetEntries() {
		if Contains(entry.GetKey(), match) || Contains(entry.GetValue(), match) {
			return true
		}
	}
	for _, part := range sequence(v) {
		if Contains(part, match) {
			return true
		}
	}
	return false
}

func sequence(v *modelv1.Value) []*modelv1.Value {
	switch kind := v.GetKind().(type) {
	case *modelv1.Value_List:
		return kind.List.GetItems()
	case *modelv1.Value_Call:
		return kind.Call.GetArguments()
	case *modelv1.Value_Reference:
		return kind.Reference.GetPath()
	}
	return nil
}

// Rewrite returns v with each of its direct parts replaced, and its marks kept.
// It returns v itself if no part changes. It visits every part, and returns nil
// if replace gave nil for any.
func Rewrite(v *modelv1.Value, replace func(*modelv1.Value) *modelv1.Value) *modelv1.Value {
	if v.GetMap() != nil {
		return RewriteEntries(v, func(entry *modelv1.Entry) (key, item *modelv1.Value) {
			return replace(OrNull(entry.GetKey())), replace(OrNull(entry.GetValue()))
		})
	}
	parts, changed, failed := sequence(v), false, false
	for i, part := range parts {
		replacement := replace(OrNull(part))
		failed = failed || replacement == nil
		if replacement != part {
			if !changed {
				parts, changed = slices.Clone(parts), true
			}
			parts[i] = replacement
		}
	}
	switch r := v.GetReference(); {
	case failed:
		return nil
	case !changed:
		return v
	case r != nil:
		return InPlaceOf(Ref(&modelv1.Reference{
			Owner: r.GetOwner(), Capability: r.GetCapability(), Operation: r.GetOperation(), Name: r.GetName(), Path: parts,
		}), v)
	case v.GetCall() != nil:
		return InPlaceOf(Call(v.GetCall().GetFunction(), parts...), v)
	}
	return InPlaceOf(List(parts...), v)
}

// RewriteEntries is Rewrite for a map, with each key seen beside its value.
func RewriteEntries(v *modelv1.Value, replace func(*modelv1.Entry) (key, item *modelv1.Value)) *modelv1.Value {
	entries, changed, failed := v.GetMap().GetEntries(), false, false
	for i, entry := range entries {
		key, item := replace(entry)
		failed = failed || key == nil || item == nil
		if key != entry.GetKey() || item != entry.GetValue() {
			if !changed {
				entries, changed = slices.Clone(entries), true
			}
			entries[i] = &modelv1.Entry{Key: key, Value: item}
		}
	}
	switch {
	case failed:
		return nil
	case !changed:
		return v
	}
	return InPlaceOf(Map(entries...), v)
}

// OrNull returns v, or null if v is nil, for places where nil means failure.
func OrNull(v *modelv1.Value) *modelv1.Value {
	if v == nil {
		return Null()
	}
	return v
}

// Lookup returns the entry of a map, or nil. The entry of a sensitive map is sensitive.
func Lookup(v *modelv1.Value, key string) *modelv1.Value {
	for _, entry := range v.GetMap().GetEntries() {
		if IsText(entry.GetKey()) && entry.GetKey().GetText() == key {
			return Part(OrNull(entry.GetValue()), v)
		}
	}
	return nil
}

// Descend follows keys and indices into v. What it finds is sensitive if it
// lies within a sensitive value, or if a sensitive key chose it. An error shows
// nothing sensitive.
func Descend(v *modelv1.Value, path []*modelv1.Value) (*modelv1.Value, error) {
	for _, step := range path {
		part, err := child(v, step)
		if err != nil {
			return nil, err
		}
		v = Part(Part(OrNull(part), v), step)
	}
	return v, nil
}

func child(v, step *modelv1.Value) (*modelv1.Value, error) {
	switch kind := v.GetKind().(type) {
	case *modelv1.Value_Map:
		var alike *modelv1.Value
		for _, entry := range kind.Map.GetEntries() {
			key := entry.GetKey()
			if Equal(key, step) {
				return entry.GetValue(), nil
			}
			// A path has no schema, so its 80 also names the key "80".
			if IsText(key) != IsText(step) && String(key) == String(step) {
				alike = cmp.Or(alike, OrNull(entry.GetValue()))
			}
		}
		if alike == nil {
			return nil, fmt.Errorf("the map has no key %s", Describe(step))
		}
		return alike, nil
	case *modelv1.Value_List:
		items := kind.List.GetItems()
		if !IsInt(step) {
			return nil, fmt.Errorf("a list's index is an integer, not %s", Describe(step))
		}
		if i := step.GetInteger(); i < 0 || i >= int64(len(items)) {
			return nil, fmt.Errorf("the list has no index %s: its length is %d", Describe(step), len(items))
		}
		return items[step.GetInteger()], nil
	}
	return nil, fmt.Errorf("%s has no entry %s", KindName(v), Describe(step))
}
