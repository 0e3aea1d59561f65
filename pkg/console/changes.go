package console

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	eventsv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/events/v1"
)

// pace is how often a stream sends what has gathered.
const pace = 200 * time.Millisecond

// streamChanges sends an event whenever a page of the project, or of one deployment, may be
// out of date. The event carries nothing: the script fetches the page again.
func streamChanges(w http.ResponseWriter, v *visit) error { return stream(w, v, nil) }

// streamLog also sends the end of a log, and then what is added to it. A browser has too few
// connections for a stream of each kind.
func streamLog(w http.ResponseWriter, v *visit) error {
	log := newLogTail(v.Name, v.FormValue("step"))
	if err := log.begin(v.Context(), v.Orchestrator); err != nil {
		return err
	}
	return stream(w, v, log)
}

// stream ends when the browser or the API goes. The script then fetches the page, which says what is wrong.
func stream(w http.ResponseWriter, v *visit, log *logTail) error {
	var followers sync.WaitGroup
	defer followers.Wait()
	ctx, cancel := context.WithCancel(v.Context())
	defer cancel()
	events, err := v.Events.Events(ctx, &eventsv1.EventsRequest{Project: v.Project, Deployment: v.Name.GetName()})
	if err == nil {
		_, err = events.Recv()
	}
	if err != nil {
		return err
	}
	pageOutdated, logOutdated := make(chan struct{}, 1), make(chan struct{}, 1)
	followers.Go(func() {
		defer cancel()
		// The first time is for what has happened since the page was made.
		for err := error(nil); err == nil; _, err = events.Recv() {
			raise(pageOutdated)
			raise(logOutdated)
		}
	})
	if log != nil {
		followers.Go(func() {
			defer cancel()
			log.follow(ctx, v.Orchestrator, logOutdated)
		})
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for ticks := time.Tick(pace); ctx.Err() == nil; <-ticks {
		if log != nil && sendLog(w, v, log) != nil {
			break
		}
		select {
		case <-pageOutdated:
			sendEvent(w, "outdated", nil)
		default:
		}
	}
	return nil
}

func raise(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

func sendLog(w http.ResponseWriter, v *visit, log *logTail) error {
	news := log.take()
	if news == nil {
		return nil
	}
	markup, err := execute(v, "logs", "news", news)
	if err == nil {
		sendEvent(w, "log", string(markup))
	}
	return err
}

// sendEvent has no error to return: if the browser has gone, the request's context ends.
func sendEvent(w http.ResponseWriter, name string, data any) {
	fmt.Fprintf(w, "event: %s\ndata: ", name)
	_ = json.NewEncoder(w).Encode(data)
	fmt.Fprintln(w)
	_ = http.NewResponseController(w).Flush()
}
