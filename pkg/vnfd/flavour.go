package vnfd

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// maxVNFCs bounds a shape, whose VNFCs may be listed for a grant before any model has checked its size.
const maxVNFCs = 250_000

// Flavour is a deployment flavour: a topology, and the sizes that it may have.
type Flavour struct {
	ID string
	// Template is the flavour's topology. Its types are in the top file's template.
	Template *modelv1.Template

	vdus    map[string]*vduSizes
	aspects map[string]*scalingAspect
	// levels gives, for each instantiation level, the scale level of the aspects that it names.
	levels       map[string]map[string]uint32
	defaultLevel string
}

type vduSizes struct {
	least, most int64
	// initial is the number of instances with every aspect at level 0.
	initial int64
	// atLevel has the numbers that instantiation levels state outright.
	atLevel map[string]int64
	// deltas gives the instances that a step adds, by aspect and then by delta.
	deltas map[string]map[string]int64
}

type scalingAspect struct {
	maxLevel uint32
	// steps names the delta of each step, or the one delta of all steps. With none, the VDU's only delta is meant.
	steps []string
}

// added is how many instances the steps from level 0 up to a level add.
func (a *scalingAspect) added(deltas map[string]int64, level uint32) (sum int64) {
	switch len(a.steps) {
	case 0:
		for _, only := range deltas {
			sum = only * int64(level)
		}
	case 1:
		sum = deltas[a.steps[0]] * int64(level)
	default:
		for _, step := range a.steps[:min(int(level), len(a.steps))] {
			sum += deltas[step]
		}
	}
	// This is past every bound already, and sums of it cannot overflow.
	return min(sum, math.MaxUint32)
}

// MaxLevels returns the highest scale level of each aspect.
func (f *Flavour) MaxLevels() map[string]uint32 {
	levels := make(map[string]uint32, len(f.aspects))
	for name, a := range f.aspects {
		levels[name] = a.maxLevel
	}
	return levels
}

// Has reports whether a name is that of a node, or of a requirement that is mapped to one.
func (f *Flavour) Has(name string) bool {
	return nodeNamed(f.Template, name) != nil ||
		slices.ContainsFunc(f.Template.GetSubstitution().GetRequirements(), func(m *modelv1.RequirementMapping) bool { return m.GetName() == name })
}

// AtLevel returns the flavour's shape at an instantiation level, of which "" is the default one.
// A VDU for which the level states no number has that of its initial delta and the level's scale levels.
func (f *Flavour) AtLevel(level string) (*modelv1.VnfShape, error) {
	level = cmp.Or(level, f.defaultLevel)
	switch {
	case level == "" && len(f.levels) > 0:
		return nil, fault.Newf(fault.ErrInvalid, "flavour %q has no default instantiation level; name one of: %s", f.ID, listKeys(f.levels))
	case level != "" && f.levels[level] == nil:
		return nil, fault.Newf(fault.ErrInvalid, "flavour %q has no instantiation level %q; it has: %s", f.ID, level, listKeys(f.levels))
	}
	shape := &modelv1.VnfShape{Flavour: f.ID, Levels: map[string]uint32{}}
	for name := range f.aspects {
		shape.Levels[name] = f.levels[level][name]
	}
	return f.counted(shape, func(_ string, vdu *vduSizes) int64 {
		if stated, ok := vdu.atLevel[level]; ok {
			return stated
		}
		return vdu.initial + f.growth(vdu, shape.Levels)
	})
}

// Scaled returns a copy of a shape with some aspects moved to other scale levels, and each VDU
// changed by the deltas of the steps between. Past the bounds of an aspect or a VDU, the error is fault.ErrInvalid.
func (f *Flavour) Scaled(from *modelv1.VnfShape, levels map[string]uint32) (*modelv1.VnfShape, error) {
	if from.GetFlavour() != f.ID {
		return nil, fault.Newf(fault.ErrInvalid, "the VNF has flavour %q, not %q", from.GetFlavour(), f.ID)
	}
	for _, name := range slices.Sorted(maps.Keys(levels)) {
		switch a := f.aspects[name]; {
		case a == nil:
			return nil, fault.Newf(fault.ErrInvalid, "flavour %q has no scaling aspect %q; it has: %s", f.ID, name, listKeys(f.aspects))
		case levels[name] > a.maxLevel:
			return nil, fault.Newf(fault.ErrInvalid, "aspect %q has scale levels from 0 to %d, and not %d", name, a.maxLevel, levels[name])
		}
	}
	shape := proto.CloneOf(from)
	if shape.Levels == nil {
		shape.Levels = map[string]uint32{}
	}
	maps.Copy(shape.Levels, levels)
	return f.counted(shape, func(name string, vdu *vduSizes) int64 {
		return int64(from.GetCounts()[name]) + f.growth(vdu, shape.Levels) - f.growth(vdu, from.GetLevels())
	})
}

// growth is how many more instances a VDU has at some scale levels than with all at 0.
func (f *Flavour) growth(vdu *vduSizes, levels map[string]uint32) (sum int64) {
	for name, deltas := range vdu.deltas {
		sum += f.aspects[name].added(deltas, levels[name])
	}
	return sum
}

// counted gives a shape the number of each VDU, provided that its vdu_profile allows it.
func (f *Flavour) counted(shape *modelv1.VnfShape, count func(string, *vduSizes) int64) (*modelv1.VnfShape, error) {
	shape.Counts = make(map[string]uint32, len(f.vdus))
	var total int64
	for _, name := range slices.Sorted(maps.Keys(f.vdus)) {
		vdu := f.vdus[name]
		n := count(name, vdu)
		if n < vdu.least || n > vdu.most {
			return nil, fault.Newf(fault.ErrInvalid, "VDU %q would have %d instances, and its vdu_profile allows from %d to %d", name, n, vdu.least, vdu.most)
		}
		if total += n; total > maxVNFCs {
			return nil, fault.Newf(fault.ErrInvalid, "the VNF would have more than %d VNFCs, which is the limit", maxVNFCs)
		}
		shape.Counts[name] = uint32(n)
	}
	return shape, nil
}
