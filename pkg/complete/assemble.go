package complete

import (
	"cmp"
	"context"
	"maps"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// assemble evaluates all that the links did not need, and builds the model.
func (c *completer) assemble(ctx context.Context) (*modelv1.Model, error) {
	model := &modelv1.Model{Description: c.template.GetDescription(), Types: c.types}
	model.Inputs = c.settleInputs()
	for name, repository := range c.template.GetRepositories() {
		if credential := repository.GetCredential(); !value.Known(credential) {
			d := &modelv1.Definition{Sensitive: true}
			repository = messages.Shallow(repository)
			repository.Credential = c.settle(c.valueTask(nil, credential, d, subject{kind: "the credential of repository", name: name}))
		}
		put(&model.Repositories, name, repository)
	}
	c.addManagement(model)
	var relationships []*entity
	nodes := c.everyNode(make([]*entity, 0, c.population))
	for _, sub := range c.subtopologies {
		sub.describe(model)
		nodes = sub.everyNode(nodes)
	}
	for _, e := range nodes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		node := e.home.node(e)
		if model.Nodes = append(model.Nodes, node); e.inner != nil {
			node.Substitute = e.inner.describeSubstitute(model)
		}
		for _, l := range e.outgoing {
			if l.late != nil {
				model.Late = append(model.Late, l.late)
			}
			if l.target != nil {
				relationships, model.Relationships = append(relationships, l), append(model.Relationships, l.home.relationship(l))
			}
		}
	}
	for name, d := range c.template.GetOutputs() {
		put(&model.Outputs, name, withValue(d, c.settle(c.outputTask(name, d)), nil))
		c.noteChecks(nil, model.GetOutputs()[name].GetValue(), d, subject{kind: "output", name: name})
	}
	for i, e := range nodes {
		if e.origin != nil {
			continue
		}
		node := model.GetNodes()[i]
		e.home.noteFieldChecks(e, "", node)
		for name := range e.typ.GetCapabilities() {
			e.home.noteFieldChecks(e, name, node.GetCapabilities()[name])
		}
	}
	for i, l := range relationships {
		l.home.noteFieldChecks(l, "", model.GetRelationships()[i])
	}
	for i, e := range nodes {
		e.declareOutputsRead(model.GetNodes()[i].GetInterfaces())
	}
	for i, l := range relationships {
		l.declareOutputsRead(model.GetRelationships()[i].GetInterfaces())
	}
	model.Nodes = append(model.Nodes, c.boundResources()...)
	c.stitch(relationships, model.GetRelationships())
	c.checkMappedCycles(model)
	c.settleCalls()
	c.runChecks(model)
	c.nameCalls(model)
	return model, nil
}

// settleInputs returns the inputs that have a value.
func (c *completer) settleInputs() map[string]*modelv1.Value {
	var inputs map[string]*modelv1.Value
	for name, d := range c.template.GetInputs() {
		if v := c.settle(c.inputs[name]); !value.IsNull(v) {
			put(&inputs, name, v)
			c.noteChecks(nil, v, d, subject{kind: "input", name: c.scoped(name)})
		}
	}
	return inputs
}

func (c *completer) node(e *entity) *modelv1.Node {
	template := e.template
	node := &modelv1.Node{
		Id: e.id, Template: e.name(), Inside: c.inside(), Index: uint32(e.index), Range: template.GetRange(),
		Type: template.GetType(), Directives: template.GetDirectives(), Origin: e.origin, Subtopology: c.subtopology, MadeFor: e.madeFor,
		Properties:   c.fields(e, "", false),
		Attributes:   c.attributes(e, template.GetName()),
		Capabilities: c.capabilities(e),
		Interfaces:   c.interfaces(e),
	}
	for name, artifact := range template.GetArtifacts() {
		put(&node.Artifacts, name, c.artifact(e, artifact))
	}
	return node
}

func (c *completer) relationship(l *entity) *modelv1.Relationship {
	requirement, template := l.requirement, l.requirement.GetRelationship()
	return &modelv1.Relationship{
		Id: l.id, Range: requirement.GetRange(), Type: template.GetType(),
		Source: l.source.id, Requirement: requirement.GetName(), Target: l.target.id, Capability: l.capability,
		Properties: c.fields(l, "", false),
		Attributes: c.attributes(l, cmp.Or(template.GetName(), requirement.GetName())),
		Interfaces: c.interfaces(l),
		StateWaits: template.GetStateWaits(),
		Allocation: c.past.allocation(l),
		Reason:     c.past.reason(l),
		Late:       l.late != nil,
	}
}

// fields returns the properties or the attributes of an entity or its capability.
func (c *completer) fields(e *entity, capability string, attribute bool) map[string]*modelv1.Value {
	return c.settleAll(pick(e.assignments(capability), attribute), func(name string) *task {
		return c.fieldTask(e, field{capability, name, attribute})
	})
}

// attributes returns an entity's attributes, with those that identify it.
func (c *completer) attributes(e *entity, name string) map[string]*modelv1.Value {
	attributes := maps.Clone(c.fields(e, "", true))
	for _, identity := range [...][2]string{{"tosca_id", e.id}, {"tosca_name", name}} {
		if attribute := identity[0]; e.typ.GetAttributes()[attribute] != nil && attributes[attribute] == nil {
			put(&attributes, attribute, value.Text(identity[1]))
		}
	}
	return attributes
}

func (c *completer) capabilities(e *entity) map[string]*modelv1.Capability {
	var all map[string]*modelv1.Capability
	for name := range e.typ.GetCapabilities() {
		capability := e.template.GetCapabilities()[name]
		var address *modelv1.Value
		if c.takesHostAddress(e, name) {
			address = c.settle(c.address(e))
		}
		if !value.IsNull(address) || hasStubs(capability.GetProperties()) || hasStubs(capability.GetAttributes()) {
			capability = &modelv1.Capability{
				Range: capability.GetRange(), Directives: capability.GetDirectives(), Occurrences: capability.GetOccurrences(),
				Properties: c.fields(e, name, false), Attributes: maps.Clone(c.fields(e, name, true)),
			}
			if !value.IsNull(address) {
				put(&capability.Attributes, ipAddress, address)
			}
		}
		if capability != nil {
			put(&all, name, capability)
		}
	}
	return all
}

func (c *completer) outputTask(name string, d *modelv1.Definition) *task {
	written := given(d)
	if mapping := d.GetMapping(); written == nil && mapping != nil {
		written = value.At(value.Call("get_attribute", mapping.GetList().GetItems()...), mapping.GetRange())
	}
	return c.valueTask(nil, written, d, subject{kind: "output", name: c.scoped(name)})
}
