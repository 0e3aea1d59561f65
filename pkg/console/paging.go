package console

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// pageSize is how many rows or boxes are shown at a time.
const pageSize = 200

// paged is one page of a list.
type paged[T any] struct {
	Shown []T
	// Pages count from 1. Previous and Next are 0 at the ends.
	Page, Pages, Previous, Next int
}

// pageOf returns the page that a query asks for, or the nearest that there is.
func pageOf[T any](all []T, size int, query url.Values) paged[T] {
	asked, _ := strconv.Atoi(query.Get("page")) // What is no number leads to the first page.
	p := paged[T]{Pages: max(1, (len(all)+size-1)/size)}
	p.Page = min(max(asked, 1), p.Pages)
	p.Previous, p.Next = p.Page-1, (p.Page+1)%(p.Pages+1)
	p.Shown = excerptOf(all[(p.Page-1)*size:], size).Shown
	return p
}

// search is what has been typed in a page's filter.
type search string

func searchOf(query url.Values) search { return search(strings.TrimSpace(query.Get("q"))) }

// finds reports whether it is part of any of the texts, in any case.
func (s search) finds(texts ...string) bool {
	sought := strings.ToLower(string(s))
	return s == "" || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), sought) })
}
