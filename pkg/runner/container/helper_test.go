package container

import (
	"errors"
	"testing"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func TestACauseShowsNoPartOfASecretThatBeginsWithAnother(t *testing.T) {
	j := &job{task: &modelv1.Task{Inputs: map[string]*modelv1.Value{
		"password":      value.MarkSensitive(value.Text("hunter")),
		"root_password": value.MarkSensitive(value.Text("hunter-gatherer")),
	}}}
	got := j.failure(modelv1.Outcome_OUTCOME_FAILED, errors.New("invalid: hunter-gatherer, hunter")).GetCause()
	if want := "invalid: (sensitive), (sensitive)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
