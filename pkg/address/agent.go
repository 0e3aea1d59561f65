package address

// Agent identifies an enrolled agent.
type Agent struct{ Project, Name string }

// CheckAgentName checks the name that an agent asks for.
func CheckAgentName(name string) error { return checkName("new agent", name) }

// CheckQueueName checks the name of a host, a pool or a container runtime.
func CheckQueueName(name string) error { return checkName("host, pool or runtime", name) }
