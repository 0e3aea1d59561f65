package cloudstack

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// resource is what CloudStack's objects have in common.
type resource struct {
	ID, Name, State string
	Tags            []tag
	// JobID is that of a job at work on the object.
	JobID     string
	JobStatus int
}

type object interface{ base() resource }

func (r resource) base() resource { return r }

func (r resource) busy() bool {
	switch r.State {
	case "Starting", "Stopping", "Migrating", "Expunging", "Creating", "Attaching", "Allocating", "Releasing", "Staged", "Add":
		return true
	}
	return r.JobID != "" && r.JobStatus == jobPending
}

// first returns the first item that matches, or nil.
func first[T any](items []T, matches func(T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return &items[i]
	}
	return nil
}

// named picks the item that a user has given the name or the ID of.
func named[T object](kind, want string, items []T) (found T, err error) {
	matches := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !item.base().is(want) })
	switch len(matches) {
	case 0:
		return found, fault.Newf(fault.ErrInvalid, "CloudStack has no %s %q; it has: %s", kind, want, names(items))
	case 1:
		return matches[0], nil
	}
	return found, fault.Newf(fault.ErrInvalid, "CloudStack has more than one %s %q: give its ID, such as %s", kind, want, matches[0].base().ID)
}

func (r resource) is(nameOrID string) bool { return r.ID == nameOrID || r.Name == nameOrID }

// names lists some items for a message.
func names[T object](items []T) string {
	const most = 12
	if len(items) == 0 {
		return "none"
	}
	var quoted []string
	for _, item := range items[:min(len(items), most)] {
		quoted = append(quoted, strconv.Quote(item.base().Name))
	}
	if len(items) > most {
		quoted = append(quoted, "and "+strconv.Itoa(len(items)-most)+" more")
	}
	return strings.Join(quoted, ", ")
}
