package orchestrator

import (
	"cmp"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	eventsv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/events/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

// eventBacklog bounds, in bytes, what a slow follower makes a replica hold.
const eventBacklog = 8 << 20

// events is the side of the service that passes the event stream on.
type events struct {
	eventsv1.UnimplementedEventServiceServer
	conn *nats.Conn
}

func (e events) Events(request *eventsv1.EventsRequest, stream eventsv1.EventService_EventsServer) error {
	wanted, err := eventSubject(request)
	if err != nil {
		return err
	}
	subscription, err := e.conn.SubscribeSync(wanted)
	if err != nil {
		return fault.Newf(fault.ErrUnavailable, "subscribe: %w", err)
	}
	defer func() { _ = subscription.Unsubscribe() }()
	if err := subscription.SetPendingLimits(-1, eventBacklog); err != nil {
		return err
	}
	if err := e.conn.Flush(); err != nil {
		return fault.Newf(fault.ErrUnavailable, "subscribe: %w", err)
	}
	for response := (&eventsv1.EventsResponse{}); ; {
		if err := stream.Send(response); err != nil {
			return err
		}
		message, err := subscription.NextMsgWithContext(stream.Context())
		if err != nil {
			return cmp.Or(stream.Context().Err(), fault.Newf(fault.ErrUnavailable, "the event stream broke off: %w", err))
		}
		response = &eventsv1.EventsResponse{Change: &clusterv1.Change{}}
		// The owner may be a later version.
		if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(message.Data, response.GetChange()); err != nil {
			return err
		}
	}
}

func eventSubject(request *eventsv1.EventsRequest) (string, error) {
	if request.GetDeployment() == "" {
		project, err := address.ParseProject(request.GetProject())
		return subject.ProjectEvents(project), err
	}
	name, err := address.ParseDeployment(&modelv1.DeploymentName{Project: request.GetProject(), Name: request.GetDeployment()})
	return subject.Events(name), err
}
