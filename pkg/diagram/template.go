package diagram

import (
	"cmp"
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// OfTemplate draws node templates, before any choice is made: each requirement
// that names no target is open.
func OfTemplate(template *modelv1.Template) *Diagram {
	d := newDiagram()
	for _, node := range template.GetNodes() {
		d.named[node.GetName()] = d.add(templateBox(node))
	}
	for _, node := range template.GetNodes() {
		from := d.named[node.GetName()]
		for _, r := range node.GetRequirements() {
			if to := d.named[r.GetTarget()]; to != nil {
				d.arrows = append(d.arrows, arrow{from, to, r.GetName(), hosts(template.GetTypes(), r.GetRelationship().GetType())})
				continue
			}
			note := ""
			if r.GetOptional() {
				note = "optional"
			}
			d.leaveOpen(from, r.GetName(), cmp.Or(r.GetNodeType(), r.GetCapabilityType()), note)
		}
	}
	return d.arrange()
}

func templateBox(node *modelv1.NodeTemplate) *box {
	b := &box{name: node.GetName(), nodeType: node.GetType()}
	notes := slices.Clone(node.GetDirectives())
	if len(notes) > 0 {
		b.kind = map[string]kind{"select": outside, "substitute": substituted}[notes[0]]
	}
	switch count := node.GetCount(); {
	case count == nil:
	case !value.Known(count) || value.Sensitive(count):
		notes = append(notes, "count ?")
	case count.GetInteger() != 1:
		notes = append(notes, "count "+value.String(count))
	}
	b.note = strings.Join(notes, ", ")
	return b
}

func hosts(types *modelv1.Types, relationshipType string) bool {
	return schema.Derives(types.GetRelationship(), relationshipType, normative.HostedOn)
}
