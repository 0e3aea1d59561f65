package vnfm

import (
	"context"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// instanceLimit bounds what requests can heap up in an instance, in bytes.
const instanceLimit = 1 << 20

// request works out what an operation's body makes of an instance.
type request struct {
	body
	api     uint32
	after   *nfvv1.Instance
	flavour func(id string) (sizes, error)
}

func (m *Manager) undertake(ctx context.Context, instance *nfvv1.Instance, o *nfvv1.Occurrence) (*nfvv1.Undertaking, error) {
	u := &nfvv1.Undertaking{Before: instance, After: withResources(instance, nil)}
	r := request{read(o.GetRequest()), o.GetApi(), u.GetAfter(), func(id string) (sizes, error) { return m.flavour(ctx, instance, id) }}
	r.object("additionalParams")
	var err error
	switch o.GetOperation() {
	case nfvv1.Operation_OPERATION_INSTANTIATE:
		r.after.Language = r.text("localizationLanguage")
		err = r.takeFlavour(r.needed("flavourId"))
	case nfvv1.Operation_OPERATION_CHANGE_FLAVOUR:
		err = r.takeFlavour(r.needed("newFlavourId"))
	case nfvv1.Operation_OPERATION_SCALE:
		err = r.scale()
	case nfvv1.Operation_OPERATION_SCALE_TO_LEVEL:
		err = r.scaleToLevel()
	case nfvv1.Operation_OPERATION_TERMINATE:
		u.Forceful, u.Grace = r.terminate()
	case nfvv1.Operation_OPERATION_HEAL:
		u.Heal = r.heal(instance.GetResources())
	case nfvv1.Operation_OPERATION_OPERATE:
		u.Forceful, u.Grace = r.operate()
	case nfvv1.Operation_OPERATION_MODIFY_INFO:
		r.modify()
	default:
		err = fault.Newf(fault.ErrInvalid, "the operation %s is not supported", o.GetOperation())
	}
	if err != nil {
		return nil, err
	}
	if size := proto.Size(r.after); size > instanceLimit {
		return nil, fault.Newf(fault.ErrInvalid, "the VNF instance would hold %d bytes, and the limit is %d", size, instanceLimit)
	}
	return u, r.err()
}

func (r request) takeFlavour(id string) error {
	level, former := r.text("instantiationLevelId"), r.after.GetShape()
	if former != nil && id == former.GetFlavour() {
		r.complain("newFlavourId", "is the flavour that the VNF has: scale it to a level instead")
	}
	r.after.Extensions = Patched(r.after.GetExtensions(), r.object("extensions"))
	r.after.ConfigurableProperties = Patched(r.after.GetConfigurableProperties(), r.object("vnfConfigurableProperties"))
	patchConnections(r.after, r.body, r.api)
	r.after.Shape = &modelv1.VnfShape{
		Flavour: id, ConfigurableProperties: r.after.GetConfigurableProperties(),
		Parameters: Patched(former.GetParameters(), r.member("additionalParams").GetStructValue()),
	}
	return r.resize(func(f sizes) (*modelv1.VnfShape, error) {
		// No request could take back what only the former flavour has.
		disconnect(r.after, func(name string) bool { return !f.Has(name) })
		connect(r.after, r.body)
		return f.AtLevel(level)
	})
}

// resize asks the flavour for levels and counts, if the body has been sound so far.
func (r request) resize(size func(sizes) (*modelv1.VnfShape, error)) error {
	if err := r.err(); err != nil {
		return err
	}
	shape := r.after.GetShape()
	flavour, err := r.flavour(shape.GetFlavour())
	if err != nil {
		return err
	}
	sized, err := size(flavour)
	shape.Levels, shape.Counts, r.after.MaxLevels = sized.GetLevels(), sized.GetCounts(), flavour.MaxLevels()
	return err
}

func (r request) scale() error {
	out, aspect, steps := r.choice("type", "SCALE_OUT", "SCALE_IN") == "SCALE_OUT", r.needed("aspectId"), r.count("numberOfSteps", 1)
	return r.resize(func(f sizes) (*modelv1.VnfShape, error) {
		level := r.after.GetShape().GetLevels()[aspect]
		switch _, known := f.MaxLevels()[aspect]; {
		case out || !known: // the flavour refuses an unknown aspect, and names its own
			level += steps
		case steps > level:
			return nil, fault.Newf(fault.ErrInvalid, "the aspect %q is at level %d, and cannot go down by %d", aspect, level, steps)
		default:
			level -= steps
		}
		return f.Scaled(r.after.GetShape(), map[string]uint32{aspect: level})
	})
}

func (r request) scaleToLevel() error {
	level, levels := r.text("instantiationLevelId"), map[string]uint32{}
	for _, info := range r.each("scaleInfo") {
		aspect := info.needed("aspectId")
		if _, twice := levels[aspect]; twice {
			info.complain("aspectId", "is given twice")
		}
		info.require("scaleLevel")
		levels[aspect] = info.count("scaleLevel", 0)
	}
	if (level == "") == (len(levels) == 0) {
		r.complain("instantiationLevelId", "or scaleInfo must be given, and not both")
	}
	return r.resize(func(f sizes) (*modelv1.VnfShape, error) {
		if level != "" {
			return f.AtLevel(level)
		}
		return f.Scaled(r.after.GetShape(), levels)
	})
}

// terminate says whether it is forceful, and how long a graceful one may wait.
func (r request) terminate() (forced bool, grace *durationpb.Duration) {
	grace = r.seconds("gracefulTerminationTimeout")
	a := r.after
	a.Shape, a.Stopped, a.Account, a.Language, a.MaxLevels, a.ExternalLinks, a.ManagedLinks = nil, false, "", "", nil, nil, nil
	if r.choice("terminationType", forceful, graceful) == forceful {
		return true, nil
	}
	return false, grace
}

// heal returns the VNFCs to rebuild. Naming them is from SOL002, and callers of SOL003 do it too.
func (r request) heal(resources []*nfvv1.Resource) []string {
	r.text("cause")
	ids := r.texts("vnfcInstanceId")
	for _, id := range ids {
		if !slices.ContainsFunc(resources, func(has *nfvv1.Resource) bool {
			return has.GetKind() == nfvv1.ResourceKind_RESOURCE_KIND_COMPUTE && has.GetId() == id
		}) {
			r.complain("vnfcInstanceId", "has "+strconv.Quote(id)+", which is no VNFC of this instance")
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// operate says the same of a stop, which SOL003 makes forceful unless it says otherwise.
func (r request) operate() (forced bool, grace *durationpb.Duration) {
	stops := r.choice("changeStateTo", "STARTED", "STOPPED") == "STOPPED"
	gentle := r.has("stopType") && r.choice("stopType", forceful, graceful) == graceful
	r.after.Stopped, grace = stops, r.seconds("gracefulStopTimeout")
	if !stops && r.has("stopType") {
		r.complain("stopType", "is only for the state STOPPED")
	}
	if grace != nil && !gentle {
		r.complain("gracefulStopTimeout", "is only for the stopType GRACEFUL")
	}
	if len(r.texts("vnfcInstanceId")) > 0 {
		r.complain("vnfcInstanceId", "is not supported: a VNF starts and stops as a whole")
	}
	return stops && !gentle, grace
}
