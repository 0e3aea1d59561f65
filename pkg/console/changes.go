package console

import (
	"io"
	"net/http"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

const (
	lookInterval = time.Second
	// Summaries do not tell of agents, the inventory or attributes, so every so many looks count as a change.
	looksPerRefresh = 10
)

// streamChanges sends an event whenever a page of the project, or of one deployment,
// may be out of date. The events carry nothing: the script fetches the page again.
func streamChanges(w http.ResponseWriter, v *visit) error {
	w.Header().Set("Content-Type", "text/event-stream")
	var before []*modelv1.Summary
	for look, ticks := 0, time.Tick(lookInterval); ; look++ {
		now, ok := watched(v)
		running := slices.ContainsFunc(now, func(s *modelv1.Summary) bool { return s.GetState() == modelv1.RunState_RUN_STATE_RUNNING })
		same := slices.EqualFunc(now, before, func(a, b *modelv1.Summary) bool { return proto.Equal(a, b) })
		// A run's logs and times move on even while its summary does not. After a failure, the page will say what is wrong.
		if !ok || running || !same || look%looksPerRefresh == 0 {
			_, _ = io.WriteString(w, "data: changed\n\n")
			_ = http.NewResponseController(w).Flush() // If the browser has gone, the context ends.
		}
		if !ok {
			return nil
		}
		before = now
		select {
		case <-ticks:
		case <-v.Context().Done():
			return nil
		}
	}
}

func watched(v *visit) (summaries []*modelv1.Summary, ok bool) {
	listed, err := v.Orchestrator.List(v.Context(), &orchestratorv1.ListRequest{Project: v.Project})
	name := v.FormValue("deployment")
	return slices.DeleteFunc(listed.GetDeployments(), func(s *modelv1.Summary) bool { return name != "" && s.GetName().GetName() != name }), err == nil
}
