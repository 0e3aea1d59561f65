package orchestrator_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/export"
	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

func TestAnyTwoRevisionsAreCompared(t *testing.T) {
	r := newCluster(t).replica(false)
	must(r.Deploy(t.Context(), &orchestratorv1.DeployRequest{Name: shop, Package: counters(t)}))(t)
	for _, request := range []*changev1.ChangeRequest{setting("count", 4), setting("n0", 7), setting("count", 3), setting("n0", 0), setting("count", 2)} {
		request.AllowReplace = true
		must(r.Change(t.Context(), request))(t)
	}
	for pair, want := range map[[2]uint32][]string{
		{1, 4}: {"app_2 added", `output "all": "0000" to "7000"`},
		{3, 1}: {"app_2 removed", "app_3 removed", `output "all": "7000" to "0000"`},
		{2, 5}: {"app_3 removed"},
		{1, 6}: nil,
	} {
		history := must(r.History(t.Context(), &changev1.HistoryRequest{Name: shop, ComparedWith: pair[0], DifferencesOf: pair[1:]}))(t)
		difference := history.GetRevisions()[pair[1]-1].GetDifference()
		var got []string
		for _, change := range difference.GetNodes() {
			got = append(got, change.GetId()+" "+export.Name(change.GetKind()))
		}
		for _, cause := range difference.GetOthers() {
			got = append(got, fmt.Sprintf("%s: %s to %s", cause.GetSubject(), cause.GetBefore(), cause.GetAfter()))
		}
		if difference == nil || !slices.Equal(got, want) {
			t.Errorf("from %d to %d: got %q, want %q", pair[0], pair[1], got, want)
		}
	}
	if _, err := r.History(t.Context(), &changev1.HistoryRequest{Name: shop, ComparedWith: 9, DifferencesOf: []uint32{1}}); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("comparing with a revision that there is not gave %v", err)
	}
}
