package messages_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// model has a range in a field, a list, a map and a oneof, beside a map of numbers.
func model(line uint32) *modelv1.Model {
	at := &modelv1.Range{Line: line}
	return &modelv1.Model{
		Nodes:     []*modelv1.Node{{Range: at, Directives: []string{"create"}}},
		Secrets:   []*modelv1.Range{at, at},
		Inputs:    map[string]*modelv1.Value{"a": value.List(value.At(value.Int(1), at))},
		OwnCounts: map[string]uint32{"a": 1},
	}
}

func TestEditedReachesEveryMessageOnce(t *testing.T) {
	original := model(1)
	edited := messages.Edited(original, func(m proto.Message) {
		if at, ok := m.(*modelv1.Range); ok {
			at.Line++
		}
	})
	if !proto.Equal(edited, model(2)) || !proto.Equal(original, model(1)) {
		t.Errorf("the copy is %v, and the original %v", edited, original)
	}
}

func TestShallowSharesWhatFieldsHold(t *testing.T) {
	original := model(1)
	copied := messages.Shallow(original)
	if !proto.Equal(copied, original) || copied == original || copied.GetNodes()[0] != original.GetNodes()[0] {
		t.Errorf("the copy is %v", copied)
	}
}
