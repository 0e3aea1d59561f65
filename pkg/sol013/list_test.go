package sol013

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func itemsOf(t *testing.T, text string) (items []map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &items); err != nil {
		t.Fatal(err)
	}
	return items
}

func list(l Listing, query string, items []map[string]any) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/vnflcm/v2/things?"+query, nil)
	if err := l.Write(w, r, Call{Root: "https://vnfm.example"}, items); err != nil {
		WriteProblem(w, r, err)
	}
	return w
}

func idsIn(t *testing.T, w *httptest.ResponseRecorder) (ids []string) {
	t.Helper()
	if w.Code != http.StatusOK {
		return []string{fmt.Sprint(w.Code)}
	}
	for _, item := range itemsOf(t, w.Body.String()) {
		ids = append(ids, idOf(item))
	}
	return ids
}

func TestFilters(t *testing.T) {
	items := itemsOf(t, `[
		{"id": "a", "n": 9, "on": true, "name": "it's, (odd);", "at": "2026-01-01T10:00:00Z", "tags": ["x", "y"],
		 "parts": [{"id": 1, "colour": "red"}, {"id": 2, "colour": "green"}], "map": {"a/b": {"v": 1}, "@key": 5}},
		{"id": "b", "n": 10, "on": false, "name": "", "at": "2026-01-01T12:00:00Z", "tags": ["z"],
		 "parts": [{"id": 1, "colour": "green"}], "map": {"c,~": {"v": 2}}},
		{"id": "c"}]`)
	for filter, want := range map[string]string{
		"(eq,id,a)": "a", "(neq,id,a)": "b c", "(in,id,a,c)": "a c", "(nin,id,a,c)": "b", "(eq,id,A)": "",
		"(gt,n,9)": "b", "(gte,n,9)": "a b", "(lt,n,10)": "a", "(lte,n,1e1)": "a b", "(eq,n,9.0)": "a", "(eq,n,nine)": "",
		"(neq,n,9)": "b", "(eq,on,false)": "b", "(neq,on,false)": "a",
		"(cont,name,zz,odd)": "a", "(ncont,name,zz,odd)": "b", "(gt,id,b)": "c",
		"(eq,name,'it''s, (odd);')": "a", "(eq,name,'')": "b", "(cont,name,'''')": "a",
		"(gt,at,2026-01-01T12:30:00+02:00)": "b", "(eq,tags,y)": "a",
		"(eq,parts/colour,green)": "a b", "(eq,parts/colour,green);(eq,parts/id,1)": "b", "(eq,parts/colour,green);(lt,n,10)": "a",
		"(eq,map/a~1b/v,1)": "a", "(eq,map/c~a~0/v,2)": "b", "(eq,map/@key,a/b)": "a", "(eq,map/~bkey,5)": "a",

		"": "400", "eq,id,a": "400", "(eq,id)": "400", "(eq,id,)": "400", "(eq,id,a": "400", "(eq,id,a,b)": "400", "(near,id,a)": "400",
		"(eq,id,a);": "400", "(eq,id,a)(eq,id,a)": "400", "(eq,id,'a)": "400", "(eq,id,a'b)": "400", "(eq,,a)": "400", "(eq,parts,1)": "400",
	} {
		if got := strings.Join(idsIn(t, list(Listing{}, "filter="+url.QueryEscape(filter), items)), " "); got != want {
			t.Errorf("%s gives %q, want %q", filter, got, want)
		}
	}
}

func TestQueries(t *testing.T) {
	l := Listing{ExcludedByDefault: []string{"big"}, Optional: []string{"small"}, Others: []string{"id"}}
	items := itemsOf(t, `[{"id": "a", "big": [{"n": 1, "x": {"k": 1}, "y": [2]}], "small": {"k": 3}}]`)
	const big, small = `"big":[{"n":1,"x":{"k":1},"y":[2]}],`, `,"small":{"k":3}`
	for query, want := range map[string]string{
		"":                           `"id":"a"` + small,
		"exclude_default":            `"id":"a"` + small,
		"all_fields":                 big + `"id":"a"` + small,
		"all_fields=None":            big + `"id":"a"` + small,
		"fields=big":                 big + `"id":"a"`,
		"fields=big,small":           big + `"id":"a"` + small,
		"fields=big&exclude_default": big + `"id":"a"` + small,
		"fields=big/x":               `"big":[{"n":1,"x":{"k":1}}],"id":"a"`,
		"exclude_fields=small":       big + `"id":"a"`,
		"exclude_fields=big/x,small": `"big":[{"n":1,"y":[2]}],"id":"a"`,
		"filter=(eq,big/n,1);(eq,id,a)&fields=id": `"id":"a"`,
	} {
		if got := list(l, query, items).Body.String(); got != "[{"+want+"}]\n" {
			t.Errorf("%q gives %s, want %s", query, got, want)
		}
	}
	for _, query := range []string{
		"all_fields&fields=big", "all_fields&exclude_default", "fields=big&exclude_fields=small", "exclude_fields=id", "fields=unknown",
		"fields=", "filter=(eq,unknown,1)", "id=a", "filter=%zz", markerParameter + "=made-up",
	} {
		if w := list(l, query, items); w.Code != http.StatusBadRequest {
			t.Errorf("%q gives %d, want 400", query, w.Code)
		}
	}
}

func TestPagesKeepTheirQueryAndSkipNothing(t *testing.T) {
	for count, pages := range map[int]int{0: 1, pageSize: 1, pageSize + 1: 2, 2*pageSize + 50: 3} {
		var items []map[string]any
		var want, got []string
		for i := range count {
			id := fmt.Sprintf("%03d", count-i)
			want = append(want, id)
			items = append(items, map[string]any{"id": id, "big": []int{1}}, map[string]any{"id": id + "-other"})
		}
		read := 0
		for query := "all_fields&filter=(eq,big,1)"; query != ""; read++ {
			w := list(Listing{ExcludedByDefault: []string{"big"}}, query, items)
			page := idsIn(t, w)
			if strings.Count(w.Body.String(), "big") != len(page) {
				t.Fatalf("page %d has lost all_fields: %s", read, w.Body)
			}
			got = append(got, page...)
			// What has been read is deleted before the next page.
			items = slices.DeleteFunc(items, func(item map[string]any) bool { return slices.Contains(page, idOf(item)) })
			query = strings.TrimSuffix(strings.TrimPrefix(w.Header().Get("Link"), "<https://vnfm.example/vnflcm/v2/things?"), `>; rel="next"`)
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) || read != pages {
			t.Errorf("%d items came as %d on %d pages, want %d pages", count, len(got), read, pages)
		}
	}
}
