package lccn

import (
	"maps"
	"strings"
	"time"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/sol003"
	"github.com/tutti-tosca/tutti/pkg/sol013"
)

const (
	occurrenceType = "VnfLcmOperationOccurrenceNotification"
	creationType   = "VnfIdentifierCreationNotification"
	deletionType   = "VnfIdentifierDeletionNotification"
)

func notificationType(event *nfvv1.Event) string {
	switch {
	case event.GetOccurrence() != nil:
		return occurrenceType
	case event.GetDeleted():
		return deletionType
	}
	return creationType
}

func operationOf(o *nfvv1.Occurrence) string {
	return strings.TrimPrefix(o.GetOperation().String(), "OPERATION_")
}

func stateOf(o *nfvv1.Occurrence) string { return strings.TrimPrefix(o.GetState().String(), "STATE_") }

// notification is what a subscriber is sent (SOL003 5.5.2.17 to 5.5.2.19).
func notification(to *nfvv1.Subscription, event *nfvv1.Event) map[string]any {
	links := map[string]any{
		"vnfInstance":  link(to.GetRoot(), to.GetApi(), "vnf_instances", event.GetInstance().GetId()),
		"subscription": link(to.GetRoot(), to.GetApi(), "subscriptions", to.GetId()),
	}
	body := map[string]any{
		"id":               event.GetId(),
		"notificationType": notificationType(event),
		"subscriptionId":   to.GetId(),
		"timeStamp":        event.GetTime().AsTime().Format(time.RFC3339Nano),
		"vnfInstanceId":    event.GetInstance().GetId(),
		"_links":           links,
	}
	if occurrence := event.GetOccurrence(); occurrence != nil {
		links["vnfLcmOpOcc"] = link(to.GetRoot(), to.GetApi(), "vnf_lcm_op_occs", occurrence.GetId())
		maps.Copy(body, progress(to, occurrence))
	}
	return body
}

func progress(to *nfvv1.Subscription, o *nfvv1.Occurrence) map[string]any {
	members := map[string]any{
		"notificationStatus":    "START",
		"vnfLcmOpOccId":         o.GetId(),
		"operation":             operationOf(o),
		"operationState":        stateOf(o),
		"isAutomaticInvocation": false,
	}
	if to.GetApi() > 1 {
		members["verbosity"] = to.GetVerbosity()
	}
	if state := o.GetState(); state == nfvv1.State_STATE_STARTING || state == nfvv1.State_STATE_PROCESSING || state == nfvv1.State_STATE_ROLLING_BACK {
		return members
	}
	members["notificationStatus"] = "RESULT"
	if to.GetVerbosity() == full {
		maps.Copy(members, sol003.Changes(o, to.GetApi()))
	}
	if o.GetState() != nfvv1.State_STATE_COMPLETED && o.GetError() != "" {
		members["error"] = sol013.Details(int(o.GetErrorStatus()), o.GetError())
	}
	return members
}
