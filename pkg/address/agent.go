package address

import "github.com/tutti-tosca/tutti/pkg/fault"

// Agent identifies an enrolled agent.
type Agent struct{ Project, Name string }

// CheckAgentName checks the name that an agent asks for.
func CheckAgentName(name string) error { return checkName("new agent", name) }

// CheckQueueName checks the name of a host, a pool or a container runtime.
func CheckQueueName(name string) error { return checkName("host, pool or runtime", name) }

// CheckServable refuses the queue that no agent may serve.
func CheckServable(queue Queue) error {
	if queue == Providers {
		return fault.Newf(fault.ErrInvalid, "the %s is the orchestrator's own, and no agent may serve it", queue)
	}
	return nil
}
