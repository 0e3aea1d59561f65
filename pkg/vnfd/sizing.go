package vnfd

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// sizingReader reads the policies that size one flavour, and checks them against one another.
type sizingReader struct {
	*reader
	*Flavour
	hasInitial map[*vduSizes]bool
}

func (r *reader) flavour(id string, t *modelv1.Template) *Flavour {
	s := sizingReader{reader: r, hasInitial: map[*vduSizes]bool{}, Flavour: &Flavour{
		ID: id, Template: t,
		vdus: map[string]*vduSizes{}, aspects: map[string]*scalingAspect{}, levels: map[string]map[string]uint32{},
	}}
	for _, node := range r.nodesOf(t, vduType) {
		s.readProfile(node)
	}
	// Each kind refers to those before it.
	s.each("tosca.policies.nfv.ScalingAspects", s.readAspects)
	s.each("tosca.policies.nfv.InstantiationLevels", s.readLevels)
	s.each("tosca.policies.nfv.VduInitialDelta", s.forTargets(s.readInitialDelta))
	s.each("tosca.policies.nfv.VduScalingAspectDeltas", s.forTargets(s.readDeltas))
	s.each("tosca.policies.nfv.VduInstantiationLevels", s.forTargets(s.readVduLevels))
	if len(s.levels) == 1 {
		for only := range s.levels {
			s.defaultLevel = only
		}
	}
	return s.Flavour
}

func (s sizingReader) each(etsiName string, read func(*modelv1.Policy)) {
	for _, p := range s.Template.GetPolicies() {
		if descends(s.types.GetPolicy(), p.GetType(), etsiName) {
			read(p)
		}
	}
}

func (s sizingReader) forTargets(read func(p *modelv1.Policy, name string, vdu *vduSizes)) func(*modelv1.Policy) {
	return func(p *modelv1.Policy) {
		if len(p.GetTargets()) == 0 {
			s.failf(p.GetRange(), "policy %q has no targets: name the VDUs that it sizes", p.GetName())
		}
		for _, name := range p.GetTargets() {
			if vdu := s.vdus[name]; vdu != nil {
				read(p, name, vdu)
			} else {
				s.failf(p.GetRange(), "policy %q sizes %q, which is no Vdu.Compute", p.GetName(), name)
			}
		}
	}
}

func (s sizingReader) readProfile(node *modelv1.NodeTemplate) {
	profile := node.GetProperties()["vdu_profile"]
	least, most := s.number(profile, "min_number_of_instances"), s.number(profile, "max_number_of_instances")
	if least > most {
		s.failf(profile.GetRange(), "VDU %q must have at least %d instances, and at most %d", node.GetName(), least, most)
	}
	s.vdus[node.GetName()] = &vduSizes{
		least: least, most: most, initial: least, atLevel: map[string]int64{}, deltas: map[string]map[string]int64{},
	}
}

func (s sizingReader) readAspects(p *modelv1.Policy) {
	for name, v := range byKey(s.constant(p, "aspects")) {
		a := &scalingAspect{maxLevel: uint32(s.number(v, "max_scale_level"))}
		for _, step := range value.Lookup(v, "step_deltas").GetList().GetItems() {
			a.steps = append(a.steps, step.GetText())
		}
		switch {
		case s.aspects[name] != nil:
			s.failf(v.GetRange(), "aspect %q is defined twice", name)
		case len(a.steps) > 1 && len(a.steps) != int(a.maxLevel):
			s.failf(v.GetRange(), "aspect %q has %d steps and %d step_deltas: give one for each step, or one for all", name, a.maxLevel, len(a.steps))
		}
		s.aspects[name] = a
	}
}

func (s sizingReader) readLevels(p *modelv1.Policy) {
	for level, v := range byKey(s.constant(p, "levels")) {
		if s.levels[level] != nil {
			s.failf(v.GetRange(), "instantiation level %q is defined twice", level)
		}
		s.levels[level] = map[string]uint32{}
		for name, info := range byKey(value.Lookup(v, "scale_info")) {
			n := uint32(s.number(info, "scale_level"))
			if a := s.aspect(name, info.GetRange()); a != nil && n > a.maxLevel {
				s.failf(info.GetRange(), "instantiation level %q puts aspect %q at %d, past its max_scale_level of %d", level, name, n, a.maxLevel)
			}
			s.levels[level][name] = n
		}
	}
	if v := s.constant(p, "default_level"); value.IsText(v) {
		s.defaultLevel = v.GetText()
		s.checkLevel(s.defaultLevel, v.GetRange())
	}
}

func (s sizingReader) readInitialDelta(p *modelv1.Policy, name string, vdu *vduSizes) {
	n := s.number(s.constant(p, "initial_delta"), "number_of_instances")
	if s.hasInitial[vdu] && n != vdu.initial {
		s.failf(p.GetRange(), "VDU %q has two initial deltas, %d and %d", name, vdu.initial, n)
	}
	vdu.initial, s.hasInitial[vdu] = n, true
}

func (s sizingReader) readDeltas(p *modelv1.Policy, name string, vdu *vduSizes) {
	aspect := s.constant(p, "aspect").GetText()
	a := s.aspect(aspect, p.GetRange())
	if a == nil {
		return
	}
	if vdu.deltas[aspect] == nil {
		vdu.deltas[aspect] = map[string]int64{}
	}
	deltas := vdu.deltas[aspect]
	for delta, v := range byKey(s.constant(p, "deltas")) {
		s.setInstances(deltas, name, delta, v)
	}
	isGiven := func(step string) bool { _, ok := deltas[step]; return ok }
	switch {
	case len(a.steps) == 0 && len(deltas) > 1:
		s.failf(p.GetRange(), "VDU %q has several deltas for aspect %q, which has no step_deltas to choose by", name, aspect)
	case len(a.steps) > 0 && !slices.ContainsFunc(a.steps, isGiven):
		s.failf(p.GetRange(), "the step_deltas of aspect %q name none of the deltas of VDU %q: %s", aspect, name, listKeys(deltas))
	}
}

func (s sizingReader) readVduLevels(p *modelv1.Policy, name string, vdu *vduSizes) {
	for level, v := range byKey(s.constant(p, "levels")) {
		s.checkLevel(level, v.GetRange())
		s.setInstances(vdu.atLevel, name, level, v)
	}
}

// setInstances keeps the number of a VduLevel, unless another policy has given the VDU a different one.
func (s sizingReader) setInstances(numbers map[string]int64, vdu, key string, vduLevel *modelv1.Value) {
	n := s.number(vduLevel, "number_of_instances")
	if earlier, ok := numbers[key]; ok && earlier != n {
		s.failf(vduLevel.GetRange(), "VDU %q has two numbers of instances for %q, %d and %d", vdu, key, earlier, n)
	}
	numbers[key] = n
}

func (s sizingReader) aspect(name string, at *modelv1.Range) *scalingAspect {
	if s.aspects[name] == nil {
		s.failf(at, "flavour %q has no scaling aspect %q; it has: %s", s.ID, name, listKeys(s.aspects))
	}
	return s.aspects[name]
}

func (s sizingReader) checkLevel(level string, at *modelv1.Range) {
	if s.levels[level] == nil {
		s.failf(at, "flavour %q has no instantiation level %q; it has: %s", s.ID, level, listKeys(s.levels))
	}
}
