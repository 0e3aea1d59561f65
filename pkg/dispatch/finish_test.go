package dispatch

import (
	"testing"

	"github.com/tutti-tosca/tutti/pkg/address"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
)

func TestWhenAReportMayClaimTheNextTask(t *testing.T) {
	shop, blog := address.Deployment{Project: "red", Name: "shop"}, address.Deployment{Project: "red", Name: "blog"}
	host := address.Queue{Host: "web"}
	for name, c := range map[string]struct {
		project string
		free    address.Queue
		waiting []address.Deployment
		paused  bool
		want    bool
	}{
		"nobody waits":              {project: "red", free: host, want: true},
		"only it waits":             {project: "red", free: host, waiting: []address.Deployment{shop}, want: true},
		"an agent of every project": {project: EveryProject, free: host, want: true},
		"another waits":             {project: "red", free: host, waiting: []address.Deployment{blog}},
		"another waits behind it":   {project: "red", free: host, waiting: []address.Deployment{shop, blog}},
		"a drained agent":           {project: "red", free: host, paused: true},
		"another project's agent":   {project: "blue", free: host},
		"a queue that is not its":   {project: "red", free: address.OrchestratorPool},
	} {
		t.Run(name, func(t *testing.T) {
			d := New(nil, nil, nil, nil)
			s := newSession(t.Context(), d, c.project, &enginev1.Claimant{Name: "web", Journal: "journal"})
			d.sessions[s.key()], s.queues[host], s.paused = s, &queue{offers: c.waiting}, c.paused
			report := &agentv1.ReportRequest{Agent: &agentv1.Agent{Name: "web", Journal: "journal"}, Free: c.free.Proto()}
			if got := d.mayGoOn(shop, report) != nil; got != c.want {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}
