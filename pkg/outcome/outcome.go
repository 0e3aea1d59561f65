// Package outcome makes a task's result of how some Go code ended.
package outcome

import (
	"context"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Of times some work, which may add outputs or last words to the result. An error
// is a failure, unless ctx has ended.
func Of(ctx context.Context, work func(*modelv1.Result) error) *modelv1.Result {
	began, result := time.Now(), &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_SUCCEEDED}
	switch err := work(result); {
	case err != nil && ctx.Err() != nil:
		result.Outcome, result.Cause = modelv1.Outcome_OUTCOME_CANCELLED, "cancelled"
	case err != nil:
		result.Outcome, result.Cause = modelv1.Outcome_OUTCOME_FAILED, Cause(err.Error())
	}
	result.Elapsed = durationpb.New(time.Since(began))
	return result
}

// NeverStarted is the result of a task that failed before it did anything.
func NeverStarted(err error) *modelv1.Result {
	return &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_FAILED, Cause: Cause(err.Error()), NeverStarted: true}
}

// Cause makes any text fit for a result, which could not be sent with one that is not UTF-8.
func Cause(text string) string { return strings.ToValidUTF8(text, "\ufffd") }
