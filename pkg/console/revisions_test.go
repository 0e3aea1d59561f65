package console

import (
	"errors"
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func TestChosenRevisions(t *testing.T) {
	for query, want := range map[[2]string][]uint32{
		{"", ""}: {20}, {"", "1"}: {1}, {"2", "4"}: {3, 4}, {"18", ""}: {19, 20},
		{"4", "4"}: nil, {"x", ""}: nil, {"", "0"}: nil, {"", "21"}: nil, {"1", "12"}: nil,
	} {
		if got, err := chosenRevisions(query[0], query[1], 20); !slices.Equal(got, want) || errors.Is(err, fault.ErrInvalid) != (want == nil) {
			t.Errorf("%q: got %v and %v, want %v", query, got, err, want)
		}
	}
}

func TestTheGravestChangesComeFirst(t *testing.T) {
	difference := &modelv1.Difference{
		Nodes:         slices.Repeat([]*modelv1.Change{{Id: "web", Kind: modelv1.ChangeKind_CHANGE_KIND_ADDED}}, maxListedChanges),
		Relationships: []*modelv1.Change{{Id: "link", Kind: modelv1.ChangeKind_CHANGE_KIND_REMOVED, Causes: []*modelv1.Cause{{Subject: "a\x1b"}}}},
	}
	page := revisionsOf([]*changev1.HistoryEntry{{Revision: 1}, {Revision: 2, Difference: difference}}, []uint32{2})
	if len(page.Revisions) != 2 || page.Revisions[0].Number != 2 || len(page.Chosen) != 1 {
		t.Fatalf("the revisions are %+v", page.Revisions)
	}
	got := page.Chosen[0]
	if want := []changeCount{{"removed", 1}, {"added", maxListedChanges}}; !slices.Equal(got.Counts, want) || got.Changes.More() != 1 {
		t.Errorf("the counts are %v, with %d not shown", got.Counts, got.Changes.More())
	}
	if first := got.Changes.Shown[0]; first.ID != "link" || !first.Relationship || first.Causes[0].Subject != `a\x1b` {
		t.Errorf("the first change is %+v", first)
	}
}
