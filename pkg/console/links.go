package console

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// A page is named by what follows the key in its URL, such as "agents?project=lab".

// urlOf returns the URL of a page for this visit.
func (v *visit) urlOf(page string) string {
	if v.Key == "" {
		return Root + page
	}
	return keyed + v.Key + "/" + page
}

// link returns the URL of an escaped path, with the project and with pairs of a key and a value.
func (v *visit) link(path string, pairs ...any) string {
	return v.urlOf(path) + withPairs(url.Values{}, append([]any{"project", v.Project}, pairs...))
}

// here is link for a path under the deployment's, such as "/logs".
func (v *visit) here(path string, pairs ...any) string {
	return v.link(deploymentPath(v.Name.GetName())+path, pairs...)
}

// again returns the URL that was asked for, with pairs in place of what its query has.
func (v *visit) again(pairs ...any) string {
	return v.URL.EscapedPath() + withPairs(v.URL.Query(), pairs)
}

// withPairs leaves out a key whose value is empty.
func withPairs(query url.Values, pairs []any) string {
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		if key, text := fmt.Sprint(pairs[0]), fmt.Sprint(pairs[1]); text == "" {
			query.Del(key)
		} else {
			query.Set(key, text)
		}
	}
	if len(query) == 0 {
		return ""
	}
	return "?" + query.Encode()
}

func deploymentPath(name string) string { return "deployments/" + url.PathEscape(name) }

// Place is the page that the user is on: the one asked for, or the one that has sent a form.
func (v *visit) Place() string {
	if v.Method == http.MethodPost {
		return pageAt(v.Referer())
	}
	return pageAt(v.URL.RequestURI())
}

// pageAt reads a URL with any key, or none. One that leads out of the console gives the first page.
func pageAt(address string) string {
	target, err := url.Parse(address)
	if err != nil || path.Clean(target.Path) != strings.TrimSuffix(target.Path, "/") {
		return ""
	}
	if rest, ok := strings.CutPrefix(target.RequestURI(), keyed); ok {
		_, page, _ := strings.Cut(rest, "/")
		return page
	}
	if page, ok := strings.CutPrefix(target.RequestURI(), Root); ok {
		return page
	}
	return ""
}
