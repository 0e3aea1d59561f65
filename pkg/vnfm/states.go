package vnfm

import (
	"strings"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// OperationName is SOL003's name for an operation.
func OperationName(operation nfvv1.Operation) string {
	return strings.TrimPrefix(operation.String(), "OPERATION_")
}

// StateName is SOL003's name for a state.
func StateName(state nfvv1.State) string { return strings.TrimPrefix(state.String(), "STATE_") }

// UnderWay reports whether an occurrence will move on by itself.
func UnderWay(o *nfvv1.Occurrence) bool {
	state := o.GetState()
	return state == nfvv1.State_STATE_STARTING || state == nfvv1.State_STATE_PROCESSING || state == nfvv1.State_STATE_ROLLING_BACK
}

func failedForNow(o *nfvv1.Occurrence) bool { return o.GetState() == nfvv1.State_STATE_FAILED_TEMP }
