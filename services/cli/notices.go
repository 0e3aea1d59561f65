package cli

import (
	"sync"

	"github.com/tutti-tosca/tutti/services/cli/embedded"
)

// relayNotices shows what the embedded services have to say, if they run in this process, until it is stopped.
func (a *app) relayNotices(host *embedded.Host) (stop func()) {
	if host == nil {
		return func() {}
	}
	var relay sync.WaitGroup
	stopped := make(chan struct{})
	relay.Go(func() {
		for {
			select {
			case notice := <-host.Notices():
				a.noticef("%s", notice)
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		relay.Wait()
	}
}
