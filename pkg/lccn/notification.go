package lccn

import (
	"maps"
	"time"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/sol003"
	"github.com/tutti-tosca/tutti/pkg/sol013"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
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

// notification is what a subscriber is sent (SOL003 5.5.2.17 to 5.5.2.19).
func notification(to *nfvv1.Subscription, event *nfvv1.Event) map[string]any {
	base := sol003.BaseOf(to.GetRoot(), to.GetApi())
	links := map[string]any{
		"vnfInstance":  sol013.Link(base.Instance(event.GetInstance().GetId())),
		"subscription": sol013.Link(base.Subscription(to.GetId())),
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
		links["vnfLcmOpOcc"] = sol013.Link(base.Occurrence(occurrence.GetId()))
		maps.Copy(body, progress(to, occurrence))
	}
	return body
}

func progress(to *nfvv1.Subscription, o *nfvv1.Occurrence) map[string]any {
	members := map[string]any{
		"notificationStatus":    "START",
		"vnfLcmOpOccId":         o.GetId(),
		"operation":             vnfm.OperationName(o.GetOperation()),
		"operationState":        vnfm.StateName(o.GetState()),
		"isAutomaticInvocation": false,
	}
	if to.GetApi() > 1 {
		members["verbosity"] = to.GetVerbosity()
	}
	if vnfm.UnderWay(o) {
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
