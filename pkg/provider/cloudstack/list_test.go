package cloudstack

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"
)

func TestADeletionBetweenPagesHidesNothing(t *testing.T) {
	for _, names := range [][]string{{"a", "b", "c"}, {"a", "b", "c", "d", "e"}} {
		want := names[1:]
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			page, _ := strconv.Atoi(r.FormValue("page"))
			answer := map[string]any{}
			if start := 2 * max(page-1, 0); start < len(names) {
				answer["count"], answer["zone"] = len(names), names[start:min(start+2, len(names))]
			}
			names = want
			_ = json.NewEncoder(w).Encode(map[string]any{"listzonesresponse": answer})
		}))
		got, err := list[string](t.Context(), newClient(server.URL, "key", "secret"), "listZones", "zone", params{})
		server.Close()
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}
