package engine

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// recheck repeats the validations that read the attributes which a step is about to set.
func (d *Deployment) recheck(assigned attributes) error {
	var affected []int
	for key := range assigned {
		affected = append(affected, d.checksReading(key)...)
	}
	slices.Sort(affected)
	r := d.read()
	r.proposed = assigned
	for _, i := range slices.Compact(affected) {
		r.checker().Recheck(d.Model().GetChecks()[i], &scope{reading: r})
	}
	return r.err()
}

// checksReading returns the positions of the model's checks that depend on an attribute.
func (d *Deployment) checksReading(key topology.Attribute) []int {
	if d.checks == nil {
		d.checks = map[topology.Attribute][]int{}
		for i, check := range d.Model().GetChecks() {
			read := map[topology.Attribute]bool{}
			d.gatherReads(check.GetValue(), read)
			d.gatherReads(value.List(check.GetClauses()...), read)
			for key := range read {
				d.checks[key] = append(d.checks[key], i)
			}
		}
	}
	return d.checks[key]
}

// gatherReads adds the attributes that v reads, directly or through the initial value of another.
func (d *Deployment) gatherReads(v *modelv1.Value, read map[topology.Attribute]bool) {
	for r := range value.References(v) {
		if key := topology.AttributeOf(r); !read[key] {
			read[key] = true
			d.gatherReads(d.graph.Initial(r), read)
		}
	}
}
