package outcome_test

import (
	"context"
	"errors"
	"testing"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/outcome"
)

func TestOf(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	failure := errors.New("no file caf\xe9")
	for _, c := range []struct {
		ended bool
		err   error
		want  modelv1.Outcome
		cause string
	}{
		{false, nil, modelv1.Outcome_OUTCOME_SUCCEEDED, ""},
		{true, nil, modelv1.Outcome_OUTCOME_SUCCEEDED, ""},
		{false, failure, modelv1.Outcome_OUTCOME_FAILED, "no file caf\ufffd"},
		{true, failure, modelv1.Outcome_OUTCOME_CANCELLED, "cancelled"},
	} {
		ctx := t.Context()
		if c.ended {
			ctx = ended
		}
		got := outcome.Of(ctx, func(result *modelv1.Result) error {
			result.Tail = []byte("last words")
			return c.err
		})
		if got.GetOutcome() != c.want || got.GetCause() != c.cause || string(got.GetTail()) != "last words" || got.GetElapsed() == nil {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}
