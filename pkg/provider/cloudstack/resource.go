package cloudstack

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// item is what a user can name. An offering is no more, as its "tags" are a text.
type item struct{ ID, Name string }

type listed interface{ identity() item }

func (i item) identity() item { return i }

// resource is what the objects that an account holds have in common.
type resource struct {
	item
	State string
	Tags  []tag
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
func named[T listed](kind, want string, items []T) (found T, err error) {
	matches := slices.DeleteFunc(slices.Clone(items), func(t T) bool { return t.identity().ID != want && t.identity().Name != want })
	switch len(matches) {
	case 0:
		return found, fault.Newf(fault.ErrInvalid, "CloudStack has no %s %q; it has: %s", kind, want, names(items))
	case 1:
		return matches[0], nil
	}
	return found, fault.Newf(fault.ErrInvalid, "CloudStack has more than one %s %q: give its ID, such as %s", kind, want, matches[0].identity().ID)
}

// names lists some items for a message.
func names[T listed](items []T) string {
	const most = 12
	if len(items) == 0 {
		return "none"
	}
	var quoted []string
	for _, t := range items[:min(len(items), most)] {
		quoted = append(quoted, strconv.Quote(t.identity().Name))
	}
	if len(items) > most {
		quoted = append(quoted, "and "+strconv.Itoa(len(items)-most)+" more")
	}
	return strings.Join(quoted, ", ")
}
