package vnfm

import (
	"net/http"
	"slices"

	"google.golang.org/protobuf/proto"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// conclude records how a run ended, and the resources that it left.
func conclude(d *nfvv1.Dossier, cause string, resources []*nfvv1.Resource) {
	o, u := d.GetOccurrence(), d.GetUndertaking()
	if cause == "" && !undoing(u) {
		complete(d, resources)
		return
	}
	d.Instance = withResources(u.GetBefore(), resources)
	o.Changes = difference(u.GetBefore().GetResources(), resources, nil)
	if cause == "" {
		enter(d, nfvv1.State_STATE_ROLLED_BACK) // with the error that led to it
		return
	}
	o.Error, o.ErrorStatus = cause, http.StatusInternalServerError
	if o.GetCancelMode() != "" {
		o.Error, o.ErrorStatus = "the operation was cancelled: "+cause, http.StatusConflict
	}
	enter(d, nfvv1.State_STATE_FAILED_TEMP)
}

func complete(d *nfvv1.Dossier, resources []*nfvv1.Resource) {
	o, u := d.GetOccurrence(), d.GetUndertaking()
	d.Instance = withResources(u.GetAfter(), resources)
	o.Changes = difference(u.GetBefore().GetResources(), resources, u.GetTouched())
	o.Error, o.ErrorStatus = "", 0
	if o.GetOperation() == nfvv1.Operation_OPERATION_MODIFY_INFO {
		o.ChangedInfo = modifications(o.GetRequest())
	} else {
		d.Abandoned = false
	}
	enter(d, nfvv1.State_STATE_COMPLETED)
}

func withResources(instance *nfvv1.Instance, resources []*nfvv1.Resource) *nfvv1.Instance {
	instance = proto.CloneOf(instance)
	instance.Resources = resources
	return instance
}

// difference tells what became of resources. Those touched count as modified even if they look the same.
func difference(before, after []*nfvv1.Resource, touched []string) []*nfvv1.ResourceChange {
	type identity struct {
		kind nfvv1.ResourceKind
		id   string
	}
	gone := make(map[identity]*nfvv1.Resource, len(before))
	for _, r := range before {
		gone[identity{r.GetKind(), r.GetId()}] = r
	}
	var changes []*nfvv1.ResourceChange
	for _, r := range after {
		key := identity{r.GetKind(), r.GetId()}
		if was := gone[key]; was == nil {
			changes = append(changes, &nfvv1.ResourceChange{Resource: r, Effect: nfvv1.Effect_EFFECT_ADDED})
		} else if !proto.Equal(was, r) || slices.Contains(touched, r.GetId()) {
			changes = append(changes, &nfvv1.ResourceChange{Resource: r, Effect: nfvv1.Effect_EFFECT_MODIFIED})
		}
		delete(gone, key)
	}
	for _, r := range before {
		if gone[identity{r.GetKind(), r.GetId()}] != nil {
			changes = append(changes, &nfvv1.ResourceChange{Resource: r, Effect: nfvv1.Effect_EFFECT_REMOVED})
		}
	}
	return changes
}
