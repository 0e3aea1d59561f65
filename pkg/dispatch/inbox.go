package dispatch

import (
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// inboxSize is how many messages may wait. More are dropped, until their owners repeat them.
const inboxSize = 1 << 15

// inbox serves any number of subscriptions with one goroutine, where nats.go would
// keep one for each, and so two for each agent.
type inbox struct {
	conn *nats.Conn

	mu       sync.Mutex
	handlers map[*nats.Subscription]nats.MsgHandler
	// messages is nil, and has no reader, while there are no subscriptions.
	messages chan *nats.Msg
	emptied  chan struct{}
}

func newInbox(conn *nats.Conn) *inbox {
	return &inbox{conn: conn, handlers: map[*nats.Subscription]nats.MsgHandler{}}
}

// subscribe calls handle, which must not block, until unsubscribe is called once.
func (in *inbox) subscribe(subject string, handle nats.MsgHandler) (unsubscribe func(), err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	messages := in.messages
	if messages == nil {
		messages = make(chan *nats.Msg, inboxSize)
	}
	subscription, err := in.conn.ChanSubscribe(subject, messages)
	if err != nil {
		return nil, fault.Newf(fault.ErrUnavailable, "subscribe: %w", err)
	}
	if in.messages == nil {
		in.messages, in.emptied = messages, make(chan struct{})
		go in.read(messages, in.emptied)
	}
	in.handlers[subscription] = handle
	return func() { in.remove(subscription) }, nil
}

func (in *inbox) remove(subscription *nats.Subscription) {
	_ = subscription.Unsubscribe()
	in.mu.Lock()
	defer in.mu.Unlock()
	if delete(in.handlers, subscription); len(in.handlers) == 0 {
		close(in.emptied)
		in.messages = nil
	}
}

func (in *inbox) read(messages <-chan *nats.Msg, emptied <-chan struct{}) {
	for {
		select {
		case message := <-messages:
			in.mu.Lock()
			handle := in.handlers[message.Sub]
			in.mu.Unlock()
			if handle != nil {
				handle(message)
			}
		case <-emptied:
			return
		}
	}
}
