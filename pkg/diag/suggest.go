package diag

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	// maxEdits is how far a name may be from one that is suggested for it.
	maxEdits = 3
	// maxComparisons ends a list's suggestions. Each looks at every candidate, so
	// a large template with many mistakes would take quadratic time.
	maxComparisons = 1_000_000
)

// Suggest adds "did you mean" if one of the candidates is close to name.
func (f Finding) Suggest(name string, candidates iter.Seq[string]) Finding {
	if f.list.compared > maxComparisons {
		return f
	}
	counted := func(yield func(string) bool) {
		for candidate := range candidates {
			if f.list.compared++; !yield(candidate) {
				return
			}
		}
	}
	if nearest, ok := Nearest(name, counted); ok {
		f.Hintf("did you mean %q?", nearest)
	}
	return f
}

// Nearest returns the candidate that name is most likely a slip for. The order
// of the candidates does not matter.
func Nearest(name string, candidates iter.Seq[string]) (string, bool) {
	length := utf8.RuneCountInString(name)
	limit := min(maxEdits, (length+2)/3)
	folded := strings.ToLower(name)
	best, found := "", false
	for candidate := range candidates {
		gap := utf8.RuneCountInString(candidate) - length
		if candidate == name || gap > limit || -gap > limit {
			continue
		}
		edits := distance(folded, strings.ToLower(candidate))
		if edits < limit || edits == limit && (!found || candidate < best) {
			best, limit, found = candidate, edits, true
		}
	}
	return best, found
}

// distance counts two swapped letters, the commonest slip, as a single edit.
func distance(a, b string) int {
	edits := levenshtein.ComputeDistance(a, b)
	if edits == 2 && len(a) == len(b) {
		for i := range len(a) - 1 {
			if a[i] != b[i] && a[i] == b[i+1] && a[i+1] == b[i] {
				return 1
			}
		}
	}
	return edits
}
