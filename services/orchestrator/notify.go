package orchestrator

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	notifyv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/notify/v1"
	"github.com/tutti-tosca/tutti/pkg/replay"
)

// notifications is the side of the service that hears of events.
type notifications struct {
	notifyv1.UnimplementedNotifyServiceServer
	service *Service
}

// Notify leaves everything to the owner, which alone knows the attributes of a run under way.
func (n notifications) Notify(ctx context.Context, request *notifyv1.NotifyRequest) (*notifyv1.NotifyResponse, error) {
	name, err := address.ParseDeployment(request.GetName())
	if err != nil {
		return nil, err
	}
	notify := &enginev1.Notify{Id: cmp.Or(request.GetId(), rand.Text()), Node: request.GetNode(), Event: request.GetEvent(), Values: request.GetValues()}
	reply, err := n.service.replica.Submit(ctx, name, &enginev1.Input{Kind: &enginev1.Input_Notify{Notify: notify}})
	return &notifyv1.NotifyResponse{Summary: reply.GetSummary(), Reaction: reply.GetReaction()}, err
}

// AwaitErrand reads the log, and so needs no owner.
func (n notifications) AwaitErrand(ctx context.Context, request *notifyv1.AwaitErrandRequest) (*notifyv1.AwaitErrandResponse, error) {
	name, err := address.ParseDeployment(request.GetName())
	if err != nil {
		return nil, err
	}
	for {
		d, err := replay.Existing(ctx, n.service.store, name)
		if err != nil {
			return nil, err
		}
		summary, errands := d.Summary(), d.Errands()
		i := slices.IndexFunc(errands, func(e *modelv1.ErrandStatus) bool { return e.GetId() == request.GetErrand() })
		if i < 0 {
			return nil, fault.Newf(fault.ErrNotFound, "%q remembers no errand %q", name.Name, request.GetErrand())
		}
		if errands[i].GetState() != modelv1.ErrandState_ERRAND_STATE_WAITING || !isRunning(summary) && !summary.GetErrandDue() {
			return &notifyv1.AwaitErrandResponse{Summary: summary, Errand: errands[i]}, nil
		}
		movedOn := func(now *modelv1.Summary) bool {
			return !proto.Equal(now, summary) && (!isRunning(now) || now.GetRun() != summary.GetRun())
		}
		if _, err := n.service.store.AwaitSummary(ctx, name, movedOn); err != nil {
			return nil, err
		}
	}
}
