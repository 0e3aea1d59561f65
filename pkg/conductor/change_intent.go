package conductor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/catalog"
	"github.com/tutti-tosca/tutti/pkg/fault"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// intent is what a new revision is made from: a request, and all that it leaves as it was.
type intent struct {
	// verb names the run, and reason the revision.
	verb, reason string
	pkg          *modelv1.Package
	// catalog is what the package may yet draw on.
	catalog *catalogv1.Catalog
	// before is what the revision that it starts from was asked, and asked what the processor is asked now.
	before, asked *processorv1.ProcessRequest
	options       *modelv1.PlanOptions
	unset         []string
	// from is the number of the revision that it starts from.
	from uint32
}

func (c *Conductor) intentOf(ctx context.Context, current *enginev1.Revision, request *changev1.ChangeRequest) (_ *intent, err error) {
	from := current
	if request.GetRollback() != nil {
		if from, err = c.rollbackTarget(ctx, current, request.GetRollback().GetRevision()); err != nil {
			return nil, err
		}
	}
	in := &intent{from: numberOf(from), before: &processorv1.ProcessRequest{}, options: overridden(&modelv1.PlanOptions{Hosts: from.GetOptions().GetHosts()}, current.GetOptions())}
	if in.pkg, err = c.store.Package(ctx, from.GetPackage()); err != nil {
		return nil, err
	}
	if err := c.store.GetMessage(ctx, from.GetRequest(), in.before); err != nil {
		return nil, err
	}
	in.asked = &processorv1.ProcessRequest{
		Kept: cmp.Or(in.before.GetInputs(), &modelv1.Inputs{}), Counts: in.before.GetCounts(), OwnCounts: in.before.GetOwnCounts(), Vnf: in.before.GetVnf(),
	}
	in.asked = proto.CloneOf(in.asked)
	switch kind := request.GetKind().(type) {
	case *changev1.ChangeRequest_Update:
		return in, c.updating(ctx, current.GetName().GetProject(), in, kind.Update)
	case *changev1.ChangeRequest_Rollback:
		in.verb, in.reason = "rollback", fmt.Sprintf("rollback to %d", numberOf(from))
	case *changev1.ChangeRequest_Scale:
		return in, in.scaling(kind.Scale.GetCounts())
	case *changev1.ChangeRequest_Heal:
		in.verb, in.reason = "heal", reasonOf("heal", kind.Heal.GetNodes())
	default:
		return nil, fault.Newf(fault.ErrInvalid, "a change must be an update, a rollback, a scale or a heal")
	}
	return in, nil
}

// remembered returns the request that a revision stores: the inputs, marked so that
// no later template makes a secret plain, and the counts that have applied.
func remembered(inputs *modelv1.Inputs, counts map[string]uint32, model *modelv1.Model) *processorv1.ProcessRequest {
	marked := &modelv1.Inputs{Values: map[string]*modelv1.Value{}, Texts: maps.Clone(inputs.GetTexts())}
	maps.Copy(marked.GetValues(), inputs.GetValues())
	for _, name := range inputNames(inputs) {
		switch v := model.GetInputs()[name]; {
		case v.GetSensitive():
			marked.Sensitive = append(marked.Sensitive, name)
		case value.Sensitive(v):
			// Only a value can say which of its parts are secret.
			marked.Values[name] = v
			delete(marked.GetTexts(), name)
		}
	}
	counts = maps.Clone(counts)
	maps.DeleteFunc(counts, func(template string, _ uint32) bool {
		_, applied := model.GetOwnCounts()[template]
		return !applied
	})
	return &processorv1.ProcessRequest{Inputs: marked, Counts: counts, OwnCounts: model.GetOwnCounts()}
}

func inputNames(inputs *modelv1.Inputs) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(inputs.GetValues())), maps.Keys(inputs.GetTexts()))
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *Conductor) updating(ctx context.Context, project string, in *intent, update *changev1.Update) (err error) {
	given := inputNames(update.GetInputs())
	for _, name := range update.GetUnset() {
		if slices.Contains(given, name) {
			return fault.Newf(fault.ErrInvalid, "the input %q is both given and unset", name)
		}
		delete(in.asked.GetKept().GetValues(), name)
		delete(in.asked.GetKept().GetTexts(), name)
	}
	in.asked.Inputs, in.unset = update.GetInputs(), update.GetUnset()
	options := update.GetOptions()
	in.options = overridden(in.options, &modelv1.PlanOptions{Compute: options.GetCompute(), ComputeImage: options.GetComputeImage(), Hosts: options.GetHosts()})
	what := slices.Concat(given, update.GetUnset())
	if update.GetPackage() != nil {
		if err := source.Check(update.GetPackage()); err != nil {
			return err
		}
		what = slices.Insert(what, 0, "the template")
		in.pkg = source.WithPartsOf(update.GetPackage(), in.pkg)
		if in.catalog, err = c.store.Catalog(ctx, project); err != nil {
			return err
		}
		in.catalog = &catalogv1.Catalog{Entries: slices.DeleteFunc(slices.Clone(in.catalog.GetEntries()), func(entry *catalogv1.Entry) bool {
			return source.HasEdition(in.pkg, catalog.Folder(entry))
		})}
	}
	in.verb, in.reason = "update", reasonOf("update", what)
	return nil
}

func (in *intent) scaling(counts map[string]uint32) error {
	if len(counts) == 0 {
		return fault.Newf(fault.ErrInvalid, "a scale needs a node template and its count")
	}
	proto.Merge(in.asked, &processorv1.ProcessRequest{Counts: counts})
	var what []string
	for _, template := range slices.Sorted(maps.Keys(counts)) {
		delete(in.asked.GetOwnCounts(), template)
		what = append(what, fmt.Sprintf("%s to %d", template, counts[template]))
	}
	in.verb, in.reason = "scale", reasonOf("scale", what)
	return nil
}

// reasonOf names the first few subjects of a change.
func reasonOf(verb string, subjects []string) string {
	const most = 4
	reason := strings.TrimSpace(verb + " " + strings.Join(subjects[:min(len(subjects), most)], ", "))
	if len(subjects) > most {
		reason += fmt.Sprintf(" and %d more", len(subjects)-most)
	}
	return reason
}

// complete has the processor make the new model, keeping the bindings of the one that stands.
func (c *Conductor) complete(ctx context.Context, project string, in *intent, snapshot *inventoryv1.Inventory, standing *modelv1.Standing,
) (*processorv1.ProcessResponse, *modelv1.Package, error) {
	processed, pkg, err := c.processWithNetworks(ctx, project, in.options.GetCompute(), in.pkg, &processorv1.ProcessRequest{
		Inputs: in.asked.GetInputs(), Kept: in.asked.GetKept(), Counts: in.asked.GetCounts(), OwnCounts: in.asked.GetOwnCounts(),
		Standing: standing.GetModel(), Attributes: standing.GetAttributes(),
		Inventory: snapshot, Catalog: in.catalog, NewComputes: makesComputes(in.options), Vnf: in.asked.GetVnf(),
	})
	for _, name := range in.unset {
		_, declared := processed.GetModel().GetInputs()[name]
		if processed.GetModel() != nil && !declared && !slices.Contains(inputNames(in.before.GetInputs()), name) {
			return nil, nil, fault.Newf(fault.ErrInvalid, "there is no input %q to unset", name)
		}
	}
	return processed, pkg, err
}
