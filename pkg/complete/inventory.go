package complete

import (
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/diag"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/typeset"
)

// internal is the directive to look for a target within the template.
const internal = "internal"

// stock is the part of the inventory that the topologies of a model may bind.
type stock struct {
	resources []*resource
	// rules tells what a resource has room for. It is made when first needed.
	rules *inventory.State
}

// resource is one of the inventory's that the template has a use for.
type resource struct {
	*inventoryv1.Resource
	// held is what other deployments take of it.
	held []*resolutionv1.Claim
	// standsAs has the resource as a candidate, and then each node that has selected it.
	standsAs []*entity
}

// want is the types that a template asks of a node from outside. An empty one allows any.
type want struct{ node, capability string }

func wantsOf(template *modelv1.Template) map[want]bool {
	wants := map[want]bool{}
	eachWant(template, func(w want, _ *modelv1.Value) { wants[w] = true })
	return wants
}

// eachWant visits what a template asks of the outside, with its node filter.
func eachWant(template *modelv1.Template, visit func(w want, filter *modelv1.Value)) {
	for _, t := range slices.Concat([]*modelv1.Template{template}, template.GetSubstitutes(), template.GetSubtopologies()) {
		for _, node := range t.GetNodes() {
			if selects(node) {
				visit(want{node: node.GetType()}, node.GetNodeFilter())
			}
			for _, r := range node.GetRequirements() {
				if r.GetTarget() == "" && !r.GetImplicit() && offeredTo(r.GetDirectives(), inventory.External) {
					visit(want{r.GetNodeType(), r.GetCapabilityType()}, r.GetNodeFilter())
				}
			}
		}
	}
}

func offeredTo(directives []string, place string) bool {
	return len(directives) == 0 || slices.Contains(directives, place)
}

func (w want) admits(types *modelv1.Types, nodeType string) bool {
	if w.node != "" && !schema.Derives(types.GetNode(), nodeType, w.node) {
		return false
	}
	for _, d := range types.GetNode()[nodeType].GetCapabilities() {
		if schema.Derives(types.GetCapability(), d.GetType(), w.capability) {
			return true
		}
	}
	return w.capability == ""
}

// takeStock makes candidates of the resources whose types the template asks for.
// Only their types are merged, so the rest of the inventory cannot be at odds with it.
func (c *completer) takeStock() {
	snapshot := c.options.Inventory
	if len(snapshot.GetResources())+len(snapshot.GetHosts()) == 0 {
		return
	}
	wants, wanted, claims := wantsOf(c.template), map[string]bool{}, inventory.Claims(snapshot)
	add := func(r *inventoryv1.Resource) {
		own := &resource{Resource: r, held: claims[r.GetNode().GetOrigin().GetSerial()]}
		c.become(&entity{id: r.GetNode().GetId(), home: c, node: &node{}}, own, &modelv1.NodeTemplate{Name: r.GetNode().GetTemplate()})
		c.resources = append(c.resources, own)
	}
	for _, r := range snapshot.GetResources() {
		if _, known := wanted[r.GetTypes()]; !known {
			wanted[r.GetTypes()] = c.mergeIfWanted(r, snapshot.GetTypes()[r.GetTypes()], wants)
		}
		if wanted[r.GetTypes()] {
			add(r)
		}
	}
	if c.wantsHosts(wants) {
		for _, host := range snapshot.GetHosts() {
			add(inventory.ResourceOf(host))
		}
	}
}

func (c *completer) mergeIfWanted(r *inventoryv1.Resource, types *modelv1.Types, wants map[want]bool) bool {
	for w := range wants {
		if !w.admits(types, r.GetNode().GetType()) {
			continue
		}
		var clashes diag.List
		merged := typeset.Merge(c.types, types, &clashes)
		for _, clash := range clashes.All() {
			// A resource keeps no positions, so its name stands for them.
			clash.Related = []*modelv1.Related{{Message: "the other definition is that of " + strconv.Quote(r.GetNode().GetTemplate()) + " in the inventory"}}
			c.diagnostics.Add(clash)
		}
		c.types, c.evaluator.Types, c.converter.Types = merged, merged, merged
		return true
	}
	return false
}

// become gives a node the type and values of a resource, under the name and place of a template.
func (c *completer) become(e *entity, r *resource, template *modelv1.NodeTemplate) {
	described := r.GetNode()
	template.Type, template.Capabilities = described.GetType(), described.GetCapabilities()
	template.Properties, template.Attributes = described.GetProperties(), described.GetAttributes()
	e.template, e.assigned, e.typ, e.values = template, template, c.types.GetNode()[described.GetType()], nil
	e.resource, e.origin, r.standsAs = r, described.GetOrigin(), append(r.standsAs, e)
}

// showResources adds the resources to a topology's candidates. One that a node of
// the topology has selected is a candidate as that node.
func (c *completer) showResources() {
	for _, r := range c.resources {
		_, borrowed := c.borrowed[r.standsAs[0]]
		if !borrowed && !slices.ContainsFunc(r.standsAs[1:], func(e *entity) bool { return e.home == c }) {
			c.visible = append(c.visible, r.standsAs[0])
		}
	}
}

// isExternal reports whether a node is a resource itself, not one that has selected it.
func (e *entity) isExternal() bool { return e.resource != nil && e.resource.standsAs[0] == e }

// claims returns what other deployments and this model take of a resource.
func (r *resource) claims() []*resolutionv1.Claim {
	claims := slices.Clip(r.held)
	for _, alias := range r.standsAs {
		claims = append(claims, alias.claims...)
	}
	return claims
}

// staysOpen reports whether only an inventory could decide a link, and there is none.
func (c *completer) staysOpen(l *entity) bool {
	r := l.requirement
	if c.options.Inventory != nil {
		return false
	}
	if outer := c.handed[r]; outer != nil {
		return outer.awaitsInventory()
	}
	if named := c.templates[r.GetTarget()]; len(named) > 0 && named[0].node != nil {
		return named[0].isOpen() && (r.GetNodeFilter() != nil || len(r.GetAllocation()) > 0)
	}
	return r.GetTarget() == "" && !offeredTo(r.GetDirectives(), internal)
}

// boundResources returns the resources that links end at, as nodes of the model.
func (c *completer) boundResources() (nodes []*modelv1.Node) {
	for _, r := range c.resources {
		if len(r.standsAs[0].claims) > 0 {
			nodes = append(nodes, r.GetNode())
		}
	}
	return nodes
}
