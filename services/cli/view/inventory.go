package view

import (
	"strings"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Inventory prints a line for each resource.
func (s *Screen) Inventory(resources []*inventoryv1.Entry) {
	rows := [][]cell{heading("NAME", "TYPE", "USED", "HELD BY")}
	for _, r := range resources {
		var used []string
		for _, u := range r.GetUsage() {
			used = append(used, usage(u))
		}
		rows = append(rows, []cell{{plain, r.GetName()}, {plain, kind(r)}, {plain, orDash(used)}, {plain, orDash(r.GetHolders())}})
	}
	s.table(rows)
}

func kind(r *inventoryv1.Entry) string {
	switch host := r.GetHost(); {
	case host == nil:
		return r.GetType()
	case host.GetRevoked():
		return "host (revoked)"
	case host.GetDrained():
		return "host (drained)"
	}
	return "host"
}

func usage(u *inventoryv1.Usage) string {
	text := strings.TrimSuffix(u.GetCapability()+"."+u.GetProperty(), ".") + " " + amount(u.GetUsed())
	if u.GetCapacity() != nil {
		text += " of " + amount(u.GetCapacity())
	}
	return text
}

func amount(v *modelv1.Value) string {
	if v.GetSensitive() {
		return value.Describe(v)
	}
	return value.String(v)
}
