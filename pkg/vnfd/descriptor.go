package vnfd

import (
	"maps"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Descriptor is what a VNFD says of its product and of the sizes that it comes in.
type Descriptor struct {
	Product  *nfvv1.Product
	Flavours map[string]*Flavour
}

// Read reads the template of a package's top file. The error is fault.ErrInvalid
// if that is no VNFD, or if the policies of a flavour contradict one another.
func Read(top *modelv1.Template) (*Descriptor, error) {
	r := &reader{types: top.GetTypes()}
	vnfs := r.nodesOf(top, vnfType)
	if len(vnfs) != 1 {
		return nil, fault.Newf(fault.ErrInvalid,
			"this is no VNFD: its top file must have one node of a type derived from tosca.nodes.nfv.VNF, and has %d", len(vnfs))
	}
	vnf := vnfs[0]
	d := &Descriptor{Product: r.product(vnf), Flavours: map[string]*Flavour{}}
	for _, t := range r.flavourTemplates(top, vnf) {
		id := r.flavourID(t)
		if d.Flavours[id] != nil {
			r.failf(t.GetSubstitution().GetRange(), "a second flavour has the id %q", id)
		}
		d.Flavours[id] = r.flavour(id, t)
	}
	if len(d.Flavours) == 0 {
		r.failf(vnf.GetRange(), "the VNFD has no flavour: import a file whose topology substitutes %q", vnf.GetType())
	}
	if r.err != nil {
		return nil, r.err
	}
	return d, nil
}

// Flavour returns the deployment flavour of an id, or fault.ErrInvalid.
func (d *Descriptor) Flavour(id string) (*Flavour, error) {
	if f := d.Flavours[id]; f != nil {
		return f, nil
	}
	return nil, fault.Newf(fault.ErrInvalid, "the VNFD has no flavour %q; it has: %s", id, listKeys(d.Flavours))
}

func (r *reader) product(vnf *modelv1.NodeTemplate) *nfvv1.Product {
	text := func(name string) string {
		v := vnf.GetProperties()[name]
		if !value.IsText(v) {
			// The identity is read before there are inputs, so the type's value stands for a function.
			v = r.types.GetNode()[vnf.GetType()].GetProperties()[name].GetDefault()
		}
		if v.GetText() == "" {
			r.failf(vnf.GetRange(), "property %q of node %q must be a constant string", name, vnf.GetName())
		}
		return v.GetText()
	}
	return &nfvv1.Product{
		VnfdId: text("descriptor_id"), VnfdVersion: text("descriptor_version"),
		Provider: text("provider"), Name: text("product_name"), SoftwareVersion: text("software_version"),
	}
}

// flavourTemplates returns the topologies that can stand in for the VNF, or else the top one, if it holds the VDUs itself.
func (r *reader) flavourTemplates(top *modelv1.Template, vnf *modelv1.NodeTemplate) []*modelv1.Template {
	if top.GetSubstitution() != nil || len(r.nodesOf(top, vduType)) > 0 {
		return []*modelv1.Template{top}
	}
	lineage := append([]string{vnf.GetType()}, r.types.GetNode()[vnf.GetType()].GetAncestors()...)
	return slices.DeleteFunc(slices.Clone(top.GetSubstitutes()), func(t *modelv1.Template) bool {
		return !slices.Contains(lineage, t.GetSubstitution().GetNodeType())
	})
}

// flavourID is the flavour_id that a topology's substitution asks for, or else that of its own VNF node.
func (r *reader) flavourID(t *modelv1.Template) string {
	if id := demandedFlavour(t.GetSubstitution().GetFilter()); id != "" {
		return id
	}
	for _, vnf := range r.nodesOf(t, vnfType) {
		if id := vnf.GetProperties()["flavour_id"].GetText(); id != "" {
			return id
		}
	}
	r.failf(t.GetRange(), "this flavour has no id: give flavour_id a constant in its substitution_mappings")
	return ""
}

// demandedFlavour finds the clause of a filter that allows one flavour_id.
func demandedFlavour(filter *modelv1.Value) string {
	function, arguments := filter.GetCall().GetFunction(), filter.GetCall().GetArguments()
	if function == "and" {
		for _, clause := range arguments {
			if id := demandedFlavour(clause); id != "" {
				return id
			}
		}
	}
	if len(arguments) != 2 {
		return ""
	}
	if path := arguments[0].GetCall().GetArguments(); len(path) != 2 || path[1].GetText() != "flavour_id" {
		return ""
	}
	switch allowed := arguments[1].GetList().GetItems(); {
	case function == "equal":
		return arguments[1].GetText()
	case function == "valid_values" && len(allowed) == 1:
		return allowed[0].GetText()
	}
	return ""
}

func listKeys[T any](m map[string]T) string {
	if len(m) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(m)), ", ")
}
