// Package subject names the NATS subjects on which replicas talk to each other
// and to the outside. Those of the store's streams are the store's own.
package subject

import "github.com/tutti-tosca/tutti/pkg/address"

// Owner takes requests for the replica that owns a deployment.
func Owner(name address.Deployment) string { return "tutti.owner." + name.Tokens() }

// Offers carries word of ready steps to the replicas that a queue's agents dial.
// The project "" gives a pattern that matches every project's.
func Offers(project string, queue address.Queue) string {
	return "tutti.offer." + projectToken(project) + "." + queue.Tokens()
}

// Reminders carries an agent's unfinished tasks to the replica that it dials.
// The project "" gives a pattern that matches every project's.
func Reminders(project, agent string) string {
	return "tutti.agent." + projectToken(project) + "." + address.Token(agent)
}

func projectToken(project string) string {
	if project == "" {
		return "*"
	}
	return address.Token(project)
}

// Output signals that more of a deployment's script output has been stored.
func Output(uid string) string { return "tutti.printed." + address.Token(uid) }

// Events carries a deployment's changes, as JSON, to whoever follows them.
func Events(name address.Deployment) string { return "tutti.events." + name.Tokens() }

// ProjectEvents matches the Events of every deployment in a project.
func ProjectEvents(project string) string { return "tutti.events." + address.Token(project) + ".*" }
