package sol013

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// selector is clause 5.3's choice among the complex attributes that may be absent.
type selector struct {
	// narrowed attributes are left out, but for the parts that kept names.
	narrowed      []string
	kept, dropped [][]string
}

func (l Listing) selector(query url.Values) (s selector, err error) {
	all, fields, exclude, byDefault := query.Has("all_fields"), query.Has("fields"), query.Has("exclude_fields"), query.Has("exclude_default")
	optional := slices.Concat(l.ExcludedByDefault, l.Optional)
	switch {
	case all && (fields || exclude || byDefault), exclude && (fields || byDefault):
		err = Problem(http.StatusBadRequest, "of all_fields, fields, exclude_fields and exclude_default, only fields and exclude_default go together")
	case all:
	case exclude:
		s.dropped, err = parsePaths(query, "exclude_fields", func(name string) bool { return slices.Contains(optional, name) })
	case fields && !byDefault:
		s.narrowed = optional
	default:
		s.narrowed = l.ExcludedByDefault
	}
	if fields && err == nil {
		s.kept, err = parsePaths(query, "fields", l.knows)
	}
	return s, err
}

func parsePaths(query url.Values, parameter string, allowed func(string) bool) (paths [][]string, err error) {
	for text := range strings.SplitSeq(strings.Join(query[parameter], ","), ",") {
		path, err := parsePath(text)
		if err != nil {
			return nil, err
		}
		if !allowed(path[0]) {
			return nil, Problem(http.StatusBadRequest, "%s: %.80q is not a complex attribute that may be left out", parameter, path[0])
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func (s selector) apply(item map[string]any) {
	for _, name := range s.narrowed {
		keepMember(item, name, s.kept)
	}
	for _, path := range s.dropped {
		for _, holder := range descend(item, path[:len(path)-1]) {
			if object, ok := holder.(map[string]any); ok {
				delete(object, path[len(path)-1])
			}
		}
	}
}

// keepMember leaves of a member only what the paths name.
func keepMember(object map[string]any, name string, paths [][]string) {
	var within [][]string
	for _, path := range paths {
		if path[0] == name && len(path) == 1 {
			return
		} else if path[0] == name {
			within = append(within, path[1:])
		}
	}
	if within == nil {
		delete(object, name)
	}
	for _, entry := range descend(object[name], nil) {
		inner, _ := entry.(map[string]any)
		for member, v := range inner {
			// Simple attributes are not subject to selection.
			switch v.(type) {
			case map[string]any, []any:
				keepMember(inner, member, within)
			}
		}
	}
}
