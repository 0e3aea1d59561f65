package harness

import (
	"encoding/json"
	"fmt"
)

// Tutti runs one command to its end.
func (s *Sandbox) Tutti(arguments ...string) Result {
	s.tb.Helper()
	return s.Start("tutti", arguments...).Wait()
}

// Decode reads the document that a command printed for `--format json`.
func (r Result) Decode(document any) {
	r.tb.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), document); err != nil {
		r.tb.Fatalf("%s did not print the JSON expected: %v", r.command, err)
	}
}

// Status is what suites read of `tutti status --format json`. Its names are
// spelled out here because users' programs depend on them too.
type Status struct {
	Summary struct {
		State  string `json:"state"`
		Failed int    `json:"failed"`
	} `json:"summary"`
	Steps []Step `json:"steps"`
}

// Step is one operation in a [Status].
type Step struct {
	ID       string   `json:"id"`
	State    string   `json:"state"`
	WaitsFor []string `json:"waits_for"`
}

// Status returns what `tutti status` says.
func (s *Sandbox) Status(deployment string) (status Status) {
	s.tb.Helper()
	s.Tutti("status", deployment, "--format", "json").Exits(0).Decode(&status)
	return status
}

// AwaitState waits until a deployment's latest run is in a state, such as "failed".
func (s *Sandbox) AwaitState(deployment, state string) {
	s.tb.Helper()
	Eventually(s.tb, fmt.Sprintf("%s to be %s", deployment, state), func() bool {
		return s.Status(deployment).Summary.State == state
	})
}

// Outputs returns what `tutti outputs` says.
func (s *Sandbox) Outputs(deployment string, flags ...string) (outputs map[string]any) {
	s.tb.Helper()
	s.Tutti(append([]string{"outputs", deployment, "--format", "json"}, flags...)...).Exits(0).Decode(&outputs)
	return outputs
}

// Deployments returns the names that `tutti list` gives.
func (s *Sandbox) Deployments() (names []string) {
	s.tb.Helper()
	var list struct {
		Deployments []struct{ Name struct{ Name string } }
	}
	s.Tutti("list", "--format", "json").Exits(0).Decode(&list)
	for _, summary := range list.Deployments {
		names = append(names, summary.Name.Name)
	}
	return names
}
