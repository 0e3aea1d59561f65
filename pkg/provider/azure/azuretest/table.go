package azuretest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
)

// table holds the resources of one type, by name.
type table[T any] struct {
	kind  string
	items map[string]*T
	etags map[string]string
	// accept checks a resource that is written, and fills in what Azure would. old is nil for a new one.
	accept func(id string, old, item *T) *refusal
	// release checks that a resource may go.
	release func(item *T) *refusal
}

// refusal is an error as the resource manager words it.
type refusal struct {
	status  int
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, code, format string, args ...any) *refusal {
	return &refusal{status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalid(code, format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, code, format, args...)
}

func dangling(reference *string, from string) *refusal {
	return invalid("InvalidResourceReference", "Resource %s referenced by resource %s was not found.", value(reference), from)
}

func (t *table[T]) define(kind string, accept func(string, *T, *T) *refusal, release func(*T) *refusal) {
	*t = table[T]{kind: kind, items: map[string]*T{}, etags: map[string]string{}, accept: accept, release: release}
}

func (t *table[T]) id(name string) string { return groupID + "/providers/" + t.kind + "/" + name }

func (t *table[T]) byID(id *string) *T {
	if name := path.Base(value(id)); strings.EqualFold(value(id), t.id(name)) {
		return t.items[name]
	}
	return nil
}

func (t *table[T]) describe(kind string) (objects []string) {
	for name := range t.items {
		objects = append(objects, kind+" "+name)
	}
	return objects
}

func (t *table[T]) get(name string) (*T, *refusal) {
	if item := t.items[name]; item != nil {
		return item, nil
	}
	return nil, refuse(http.StatusNotFound, "ResourceNotFound", "The Resource '%s/%s' under resource group '%s' was not found.", t.kind, name, group)
}

func (t *table[T]) load(name, text string) error {
	var item T
	if err := json.Unmarshal([]byte(text), &item); err != nil {
		return err
	}
	if refused := t.put(name, &item, nil); refused != nil {
		return refused
	}
	return nil
}

func (t *table[T]) put(name string, item *T, header http.Header) *refusal {
	if refused := t.precondition(name, header); refused != nil {
		return refused
	}
	if len(name) > 80 || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
		return invalid("InvalidResourceName", "Resource name %s is invalid.", name)
	}
	etag := `W/"` + rand.Text() + `"`
	// Decoding into a resource sets only the fields that are named.
	recast(map[string]any{"id": t.id(name), "name": name, "etag": etag}, item)
	recast(inState("Succeeded"), item)
	if refused := t.accept(t.id(name), t.items[name], item); refused != nil {
		return refused
	}
	t.items[name], t.etags[name] = item, etag
	return nil
}

func (t *table[T]) remove(name string, header http.Header) *refusal {
	item := t.items[name]
	if item == nil {
		return nil
	}
	if refused := t.precondition(name, header); refused != nil {
		return refused
	}
	if t.release == nil {
		return refuse(http.StatusForbidden, "AuthorizationFailed", "The client does not have authorization to delete %s.", t.id(name))
	}
	if refused := t.release(item); refused != nil {
		return refused
	}
	delete(t.items, name)
	delete(t.etags, name)
	return nil
}

func (t *table[T]) precondition(name string, header http.Header) *refusal {
	if match := header.Get("If-Match"); match != "" && match != t.etags[name] || header.Get("If-None-Match") == "*" && t.items[name] != nil {
		return refuse(http.StatusPreconditionFailed, "PreconditionFailed", "Precondition failed.")
	}
	return nil
}

func inState(state string) map[string]any {
	return map[string]any{"properties": map[string]string{"provisioningState": state}}
}

// recast copies between the SDK's types, which cannot fail but by a mistake in this package.
func recast(from, to any) {
	data, err := json.Marshal(from)
	if err == nil {
		err = json.Unmarshal(data, to)
	}
	if err != nil {
		panic(err)
	}
}
