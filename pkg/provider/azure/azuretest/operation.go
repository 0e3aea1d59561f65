package azuretest

import (
	"io"
	"net/http"
	"strconv"
	"strings"
)

// operation is a write that has in fact been done, but seems to go on. It ends by being
// looked at and not with time, so that tests need not wait.
type operation struct {
	resource string
	// looks is how many more times it is seen in progress.
	looks   int
	failure *refusal
}

// prolong gives the client an operation to poll.
func (c *Cloud) prolong(header http.Header, resource string) {
	id := strconv.Itoa(c.writes)
	c.operations[id] = &operation{resource: resource, looks: c.writes % 2, failure: c.failure}
	header.Set("Azure-AsyncOperation", c.server.URL+"/operations/"+id)
}

func (c *Cloud) poll(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w.Header().Set("Retry-After-Ms", "1")
	switch op := c.operations[r.PathValue("id")]; {
	case op == nil:
		http.NotFound(w, r)
	case op.looks > 0:
		op.looks--
		reply(w, http.StatusOK, map[string]any{"status": "InProgress"})
	case op.failure != nil:
		reply(w, http.StatusOK, map[string]any{"status": "Failed", "error": op.failure})
	default:
		reply(w, http.StatusOK, map[string]any{"status": "Succeeded"})
	}
}

// showProgress leaves of a resource that is being written only what says so.
func (c *Cloud) showProgress(answer *http.Response, resource string) {
	for _, op := range c.operations {
		if op.resource == resource && op.looks > 0 {
			op.looks--
			answer.Body = io.NopCloser(strings.NewReader(`{"properties": {"provisioningState": "Updating"}}`))
		}
	}
}
