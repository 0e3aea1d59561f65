package sol013

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	pageSize = 100
	// maxQuery bounds the work of a filter. A marker is longer than the query that it holds.
	maxQuery        = 8 << 10
	markerParameter = "nextpage_opaque_marker"
)

// Listing describes the items of a list, each of which has an "id".
type Listing struct {
	// ExcludedByDefault and Optional are the complex attributes that a selector can leave out.
	ExcludedByDefault, Optional []string
	// Others are the remaining attributes. If there are any, an unknown name is refused.
	Others []string
}

// Write answers with the page of items that a request's filter, selectors and marker
// choose. A filter can probe all that the items hold, so they must hold no secret.
func (l Listing) Write(w http.ResponseWriter, r *http.Request, call Call, items []map[string]any) error {
	at, err := readPosition(r.URL.RawQuery)
	if err != nil {
		return err
	}
	query, err := parseQuery(at.Query)
	if err != nil {
		return err
	}
	selector, err := l.selector(query)
	if err != nil {
		return err
	}
	page, err := l.matching(query, items)
	if err != nil {
		return err
	}
	// Pages go by id, so that what is added or removed meanwhile shifts nothing.
	if at.After != "" || len(page) > pageSize {
		page = slices.DeleteFunc(page, func(item map[string]any) bool { return idOf(item) <= at.After })
		slices.SortFunc(page, func(a, b map[string]any) int { return strings.Compare(idOf(a), idOf(b)) })
	}
	if len(page) > pageSize {
		page = page[:pageSize]
		at.After = idOf(page[pageSize-1])
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s=%s>; rel="next"`, call.Root, r.URL.EscapedPath(), markerParameter, at.marker()))
	}
	for _, item := range page {
		selector.apply(item)
	}
	return WriteJSON(w, http.StatusOK, page)
}

func idOf(item map[string]any) string {
	id, _ := item["id"].(string)
	return id
}

func (l Listing) knows(name string) bool {
	return l.Others == nil || slices.Contains(slices.Concat(l.Others, l.Optional, l.ExcludedByDefault), name)
}

// matching returns copies, which have only JSON's own types.
func (l Listing) matching(query url.Values, items []map[string]any) ([]map[string]any, error) {
	f, err := l.filter(query)
	if err != nil {
		return nil, err
	}
	found := []map[string]any{}
	for _, item := range items {
		data, err := json.Marshal(item)
		if err != nil {
			return nil, err
		}
		var plain map[string]any
		if err := json.Unmarshal(data, &plain); err != nil {
			return nil, err
		}
		if ok, err := f.matches(plain); err != nil {
			return nil, err
		} else if ok {
			found = append(found, plain)
		}
	}
	return found, nil
}

func (l Listing) filter(query url.Values) (filter, error) {
	if !query.Has("filter") {
		return nil, nil
	}
	f, err := parseFilter(strings.Join(query["filter"], ";"))
	for _, c := range slices.Concat(f...) {
		if !l.knows(c.path[0]) {
			return nil, badFilter("there is no attribute %.80q", c.path[0])
		}
	}
	return f, err
}

func parseQuery(raw string) (url.Values, error) {
	// A filter's semicolons need not be escaped, and Go would refuse them.
	query, err := url.ParseQuery(strings.ReplaceAll(raw, ";", "%3B"))
	if err != nil {
		return nil, Problem(http.StatusBadRequest, "the query is not properly escaped")
	}
	for name := range query {
		if !slices.Contains([]string{"filter", "all_fields", "fields", "exclude_fields", "exclude_default", markerParameter}, name) {
			return nil, Problem(http.StatusBadRequest, "there is no parameter %.40q; choose items with filter=(eq,attribute,value)", name)
		}
	}
	return query, nil
}

// position is what a marker holds. It has the first page's query too, since a client
// that rebuilds a link may drop the parameters that have no value.
type position struct{ Query, After string }

func (p position) marker() string {
	return base64.RawURLEncoding.EncodeToString([]byte(p.Query + "\n" + p.After))
}

func readPosition(raw string) (position, error) {
	query, err := parseQuery(raw)
	if err != nil {
		return position{}, err
	}
	at := position{Query: raw}
	if query.Has(markerParameter) {
		data, err := base64.RawURLEncoding.DecodeString(query.Get(markerParameter))
		if at.Query, at.After, _ = strings.Cut(string(data), "\n"); err != nil || at.After == "" {
			return at, Problem(http.StatusBadRequest, "%s is not one that this server gave; start again without it", markerParameter)
		}
	}
	if len(at.Query) > maxQuery {
		return at, Problem(http.StatusRequestURITooLong, "the query is longer than %d KiB", maxQuery>>10)
	}
	return at, nil
}
