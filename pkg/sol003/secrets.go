package sol003

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tutti-tosca/tutti/pkg/schema"
)

const mask = "(sensitive)"

// secrets lists the names that a VNFD marks as sensitive, beside those that say so themselves.
type secrets []string

// shown returns what a caller has given, without its secrets.
func (s secrets) shown(given *structpb.Struct) object {
	o := given.AsMap()
	s.hide(o)
	return o
}

func (s secrets) hide(v any) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			s.hide(item)
		}
	case object:
		_, credential := v["token"]
		for name, member := range v {
			switch {
			case member == nil:
			case schema.SensitiveName(name), slices.Contains(s, name), credential && name == "keys":
				v[name] = mask
			case name == "vimConnectionInfo":
				eachConnection(member, func(_ string, connection object) { stripConnection(connection) })
				s.hide(member) // An operation that ignores it has not checked its form.
			default:
				s.hide(member)
			}
		}
	}
}

// eachConnection visits version 1's array or version 2's map.
func eachConnection(all any, visit func(id string, connection object)) {
	list, _ := all.([]any)
	for _, item := range list {
		if connection, ok := item.(object); ok {
			id, _ := connection["id"].(string)
			visit(id, connection)
		}
	}
	byID, _ := all.(object)
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		if connection, ok := byID[id].(object); ok {
			visit(id, connection)
		}
	}
}

// stripConnection leaves secrets out, as SOL003 4.4.1.6 asks, so that a caller who sends
// a connection back does not overwrite them. Of accessInfo, it keeps only what is known to be none.
func stripConnection(connection object) {
	if access, ok := connection["accessInfo"].(object); ok {
		maps.DeleteFunc(access, func(name string, member any) bool {
			_, text := member.(string)
			return !text || !namesAccount(name)
		})
	} else {
		delete(connection, "accessInfo")
	}
	strip(connection)
}

func namesAccount(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "")
	name = strings.TrimSuffix(strings.TrimSuffix(name, "name"), "id")
	return slices.Contains([]string{"user", "project", "tenant", "domain", "userdomain", "projectdomain", "region"}, name)
}

func strip(v any) any {
	switch v := v.(type) {
	case string:
		if u, err := url.Parse(v); err == nil && u.User != nil {
			u.User = nil
			return u.String()
		}
	case []any:
		return each(v, strip)
	case object:
		for name, member := range v {
			if schema.SensitiveName(name) {
				delete(v, name)
			} else {
				v[name] = strip(member)
			}
		}
	}
	return v
}

// connectionsIn gives connections the form of a version, whichever they came in.
func connectionsIn(major uint32, all any) any {
	list, byID := []object{}, object{}
	eachConnection(all, func(id string, connection object) {
		if major == 1 {
			connection["id"] = id
		} else {
			delete(connection, "id")
		}
		list, byID[id] = append(list, connection), connection
	})
	if major == 1 {
		return list
	}
	return byID
}
