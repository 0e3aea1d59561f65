package owner

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

// forwardTimeout is how long an owner that has frozen can hold a first try up.
const forwardTimeout = 2 * time.Second

// forward sends an input to the owner on another replica. It is unavailable at
// once if there is none.
func (r *Replica) forward(ctx context.Context, name address.Deployment, input *enginev1.Input, timeout time.Duration) (*clusterv1.Reply, error) {
	to := subject.Owner(name)
	data, err := r.store.Pack(ctx, to, input)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	message, err := r.conn.RequestWithContext(limited, to, data)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fault.Newf(fault.ErrUnavailable, "no orchestrator answers for %s: %v", name, err)
	}
	reply := &clusterv1.Reply{}
	if err := r.store.Unpack(ctx, message.Subject, message.Data, reply); err != nil {
		return nil, err
	}
	if reply.GetCode() != 0 {
		return nil, refusalOf(reply)
	}
	return reply, nil
}

// refusalOf keeps the identity of the refusals after which a request plans again.
func refusalOf(reply *clusterv1.Reply) error {
	for _, known := range []error{engine.ErrStale, inventory.ErrTaken} {
		if reply.GetError() == known.Error() {
			return known
		}
	}
	return rpc.FromStatus(status.Error(codes.Code(reply.GetCode()), reply.GetError()))
}

// listen takes forwarded inputs until unlisten is called.
func (o *owner) listen(ctx context.Context) (unlisten func(), err error) {
	// Each is served on its own, so that those that arrive together share an append.
	subscription, err := o.conn.Subscribe(subject.Owner(o.name), func(message *nats.Msg) {
		go o.respond(context.WithoutCancel(ctx), message)
	})
	if err != nil {
		return nil, fault.Newf(fault.ErrUnavailable, "subscribe: %w", err)
	}
	// Draining answers those that have arrived, which would otherwise time out.
	return func() { _ = subscription.Drain() }, nil
}

func (o *owner) respond(ctx context.Context, message *nats.Msg) {
	input := &enginev1.Input{}
	var reply *clusterv1.Reply
	err := o.store.Unpack(ctx, message.Subject, message.Data, input)
	if err == nil {
		reply, err = o.submit(ctx, input)
	}
	if err != nil {
		refusal := rpc.ToStatus(err)
		reply = &clusterv1.Reply{Code: uint32(refusal.Code()), Error: refusal.Message()}
	}
	data, err := o.store.Pack(ctx, message.Reply, reply)
	o.publish(message.Reply, data, err)
}
