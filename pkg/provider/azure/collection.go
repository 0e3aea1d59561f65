package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

// collection is the resources of one type in the account's group.
type collection[T any] struct {
	get    func(ctx context.Context, name string) (any, error)
	put    func(ctx context.Context, name string, value *T, condition http.Header) error
	remove func(ctx context.Context, name string, condition http.Header) error
	list   func(context.Context) ([]*T, error)
}

// envelope is what resources of all types have.
type envelope struct {
	Etag       string
	Tags       map[string]*string
	Properties struct{ ProvisioningState string }
}

func (e envelope) failed() bool { return e.Properties.ProvisioningState == "Failed" }

// unchanged makes a write fail if another has come since the resource was read.
func unchanged(etag string) http.Header {
	if etag == "" {
		return http.Header{}
	}
	return http.Header{"If-Match": {etag}}
}

// read returns a resource, or nil if there is none, once no operation is under way on it.
func (c collection[T]) read(ctx context.Context, name string) (found *T, e envelope, err error) {
	err = persist(ctx, func() error {
		found, e = nil, envelope{}
		got, err := c.get(ctx, name)
		if errors.Is(err, errAbsent) {
			return nil
		} else if err != nil {
			return err
		}
		if err := recast(got, &found, &e); err != nil {
			return err
		}
		if state := e.Properties.ProvisioningState; slices.Contains([]string{"Creating", "Updating", "Deleting"}, state) {
			return fault.Newf(errBusy, "%s is still in the state %s", name, state)
		}
		return nil
	})
	return found, e, err
}

// find returns an object of Tutti's, or fault.ErrNotFound.
func (c collection[T]) find(ctx context.Context, o object) (*T, error) {
	found, e, err := c.read(ctx, o.name)
	if err == nil && (found == nil || !o.owns(e.Tags)) {
		return nil, o.missing()
	}
	return found, err
}

// ensure creates an object unless it is there, and has Azure try again if it failed to provision it.
func (c collection[T]) ensure(ctx context.Context, o object, build func() (*T, error)) (*T, error) {
	err := c.edit(ctx, o, func(found *T) (*T, error) {
		if found != nil {
			return found, nil
		}
		return build()
	})
	if err != nil {
		return nil, err
	}
	return c.find(ctx, o)
}

// edit replaces an object with what change makes of it, and begins anew if somebody else
// wrote first. On either side of change, nil is no object.
func (c collection[T]) edit(ctx context.Context, o object, change func(*T) (*T, error)) error {
	return c.rewrite(ctx, o.name, func(found *T, e envelope) (*T, error) {
		if found != nil && !o.owns(e.Tags) {
			return nil, o.taken()
		}
		return change(found)
	})
}

// rewrite is edit for a resource of any owner.
func (c collection[T]) rewrite(ctx context.Context, name string, change func(*T, envelope) (*T, error)) error {
	return persist(ctx, func() error {
		found, e, err := c.read(ctx, name)
		if err != nil {
			return err
		}
		var before *T
		if err := recast(found, &before); err != nil {
			return err
		}
		wanted, err := change(found, e)
		switch {
		case err != nil, found == nil && wanted == nil:
			return err
		case found == nil:
			return c.put(ctx, name, wanted, http.Header{"If-None-Match": {"*"}})
		case wanted == nil:
			return c.remove(ctx, name, unchanged(e.Etag))
		case reflect.DeepEqual(before, wanted) && !e.failed():
			return nil
		}
		return c.replace(ctx, name, wanted, e.Etag)
	})
}

// replace writes over a resource as it was read. It is busy if another call changes it first, or deletes it meanwhile.
func (c collection[T]) replace(ctx context.Context, name string, wanted *T, etag string) error {
	err := c.put(ctx, name, wanted, unchanged(etag))
	if errors.Is(err, errAbsent) {
		// What is absent may instead be something that the resource refers to.
		if _, again := c.get(ctx, name); errors.Is(again, errAbsent) {
			return fault.Newf(errBusy, "%s was deleted while it was being changed", name)
		}
	}
	return err
}

// delete removes an object, and leaves another's of the same name.
func (c collection[T]) delete(ctx context.Context, o object) error {
	return persist(ctx, func() error {
		if _, err := c.find(ctx, o); err != nil {
			return fault.IgnoreNotFound(err)
		}
		return fault.IgnoreNotFound(c.remove(ctx, o.name, http.Header{}))
	})
}

// deleteParts removes the objects that are named after a whole.
func (c collection[T]) deleteParts(ctx context.Context, whole object) error {
	items, err := c.list(ctx)
	if err != nil {
		return err
	}
	var parts []struct{ Name string }
	if err := recast(items, &parts); err != nil {
		return err
	}
	for _, part := range parts {
		if strings.HasPrefix(part.Name, whole.name) {
			if err := c.delete(ctx, object{kind: whole.kind, name: part.Name, owner: whole.owner}); err != nil {
				return err
			}
		}
	}
	return nil
}

// persist repeats an attempt for as long as Azure is busy, and the context lasts.
func persist(ctx context.Context, attempt func() error) error {
	delay := pause.Backoff{Least: 10 * time.Millisecond, Most: 10 * time.Second}
	for {
		err := attempt()
		if !errors.Is(err, errBusy) {
			return err
		}
		if !delay.Wait(ctx) {
			return fmt.Errorf("%w: %s", ctx.Err(), err.Error())
		}
	}
}
