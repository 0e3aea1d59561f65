package grammar

import "github.com/tutti-tosca/tutti/pkg/yamlfile"

// section reports whether a collection is there to read.
func (d *decoder) section(e entry, kind yamlfile.Kind) bool {
	if e.Value.Kind == yamlfile.Null {
		d.slip(e.Key, "%q is empty", e.Key.Text).Hintf("remove it")
		return false
	}
	return d.expect(e, kind)
}

// mapOf decodes a map from names to things.
func mapOf[T any](d *decoder, decode func(entry) T) func(entry) []T {
	return func(e entry) []T {
		if !d.section(e, yamlfile.Map) {
			return nil
		}
		all := make([]T, 0, len(e.Value.Entries))
		for _, child := range e.Value.Entries {
			if d.named(child) {
				all = append(all, decode(child))
			}
		}
		return all
	}
}

// listOf decodes a list. Each item goes by the list's key.
func listOf[T any](d *decoder, decode func(entry) T) func(entry) []T {
	return func(e entry) []T {
		if !d.section(e, yamlfile.List) {
			return nil
		}
		all := make([]T, len(e.Value.Items))
		for i, item := range e.Value.Items {
			all[i] = decode(entry{Key: e.Key, Value: item})
		}
		return all
	}
}

// sequenceOf decodes a list of maps that have one key each, in which a name may repeat.
func sequenceOf[T any](d *decoder, decode func(entry) T) func(entry) []T {
	return func(e entry) []T {
		if !d.section(e, yamlfile.List) {
			return nil
		}
		all := make([]T, 0, len(e.Value.Items))
		for _, item := range e.Value.Items {
			switch {
			case len(item.Entries) > 1:
				d.invalid(item.Entries[1].Key, "each item of %q is a map with one key, and this is a second", e.Key.Text).
					Hintf(`indent it under %q, or begin a new item with "- "`, item.Entries[0].Key.Text)
			case len(item.Entries) == 0:
				d.mismatch(entry{Key: e.Key, Value: item}, "a map with one key in each item")
			case d.named(item.Entries[0]):
				all = append(all, decode(item.Entries[0]))
			}
		}
		return all
	}
}

// named reports a key that cannot be a name.
func (d *decoder) named(e entry) bool {
	if e.Key.Text == "" {
		d.invalid(e.Key, "expected a name as the key")
	} else if e.Key.Kind != yamlfile.Text && !d.version1 {
		d.invalid(e.Key, "a name must be a string, and this is %s", e.Key.Kind).Hintf("put it in quotes")
	}
	return e.Key.Text != ""
}
