package console

import (
	"errors"
	"slices"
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
	want := []changeCount{{modelv1.ChangeKind_CHANGE_KIND_REMOVED, 1}, {modelv1.ChangeKind_CHANGE_KIND_ADDED, maxListedChanges}}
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
