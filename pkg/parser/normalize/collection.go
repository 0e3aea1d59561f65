package normalize

import (
	"maps"
	"slices"
)

// merged returns the entries of two maps, with the second's where both have one.
func merged[T any](first, second map[string]T) map[string]T {
	if len(first) == 0 {
		return second
	}
	all := maps.Clone(first)
	maps.Copy(all, second)
	return all
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

// distinct drops repeats, and keeps the order.
func distinct(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
