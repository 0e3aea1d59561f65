package console

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func TestTheGravestChangesComeFirst(t *testing.T) {
	difference := &modelv1.Difference{
		Nodes:         slices.Repeat([]*modelv1.Change{{Id: "web", Kind: modelv1.ChangeKind_CHANGE_KIND_ADDED}}, maxListedChanges),
		Relationships: []*modelv1.Change{{Id: "link", Kind: modelv1.ChangeKind_CHANGE_KIND_REMOVED}},
	}
	history := []*changev1.HistoryEntry{{Revision: 1}, {Revision: 3, Difference: difference}}
	page, err := newRevisionsPage(history, 0, 3)
	if err != nil || len(page.Revisions) != 2 || page.Revisions[0].GetRevision() != 3 {
		t.Fatalf("got %+v and %v", page, err)
	}
	want := []changeCount{{modelv1.ChangeKind_CHANGE_KIND_REMOVED, 1, "relationship"}, {modelv1.ChangeKind_CHANGE_KIND_ADDED, maxListedChanges, "node"}}
	if !slices.Equal(page.Counts, want) || page.Changes.More() != 1 {
		t.Errorf("the counts are %v, with %d not shown", page.Counts, page.Changes.More())
	}
	if first := page.Changes.Shown[0]; first.GetId() != "link" || !first.Relationship {
		t.Errorf("the first change is %+v", first)
	}
	if _, err := newRevisionsPage(history, 0, 2); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("a revision that is not kept gives %v", err)
	}
}

func TestNodesAndRelationshipsAreCountedApart(t *testing.T) {
	added := &modelv1.Change{Kind: modelv1.ChangeKind_CHANGE_KIND_ADDED}
	difference := &modelv1.Difference{Nodes: []*modelv1.Change{added, added}, Relationships: []*modelv1.Change{added}}
	page, err := newRevisionsPage([]*changev1.HistoryEntry{{Revision: 2, Difference: difference}}, 0, 2)
	if err != nil {
		t.Fatal(err)
	}
	if got := htmlOf(t, "revisions", page); !strings.Contains(got, ">2 nodes added<") || !strings.Contains(got, ">1 relationship added<") {
		t.Error(got)
	}
}
