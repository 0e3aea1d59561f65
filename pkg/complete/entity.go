package complete

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// entity is an instance in the making: a node, or a link. A link is the
// relationship that a requirement asks for, before and after it has a target.
type entity struct {
	id    string
	index int
	typ   *modelv1.Type
	// home is the topology that it belongs to.
	home *completer
	// assigned is the node or relationship template.
	assigned assignments
	// values holds a task for each of its functions that has been asked for.
	values map[field]*task
	// outputsRead lists what get_operation_output reads of it.
	outputsRead []outputRead

	*node // nil for a link
	*link // nil for a node
}

type node struct {
	template           *modelv1.NodeTemplate
	outgoing, incoming []*entity
	outside
	// claims are the links bound to it so far.
	claims []*resolutionv1.Claim
	// madeFor is the id of the link for which it was made, if no template has it.
	madeFor string
	// standsOn is the host that it was made for, where there is one on each.
	standsOn *entity
	// filtered lists the properties that node filters read.
	filtered []field
	address  *task
	// inner is the topology that stands in for it, if any.
	inner *completer
}

// assignments is what node and relationship templates have in common.
type assignments interface {
	GetProperties() map[string]*modelv1.Value
	GetAttributes() map[string]*modelv1.Value
	GetInterfaces() map[string]*modelv1.Interface
}

type place = query.Place[*entity]

func (e *entity) String() string {
	if e.node != nil {
		return "node " + strconv.Quote(e.name())
	}
	return fmt.Sprintf("the %q relationship of %s", e.requirement.GetName(), e.source)
}

// subject names a value in a message. It is put into words only if need be.
type subject struct {
	kind, name            string
	capability, operation string
	owner                 *entity
	// collective is set in place of owner for a group or a policy.
	collective *collective
}

func (s subject) String() string {
	text := s.kind
	if s.name != "" {
		text += " " + strconv.Quote(s.name)
	}
	if s.capability != "" {
		text += " of capability " + strconv.Quote(s.capability)
	}
	if s.operation != "" {
		text += " of operation " + s.operation
	}
	if s.collective != nil {
		text += " of " + s.collective.name
	}
	if s.owner != nil {
		text += " of " + s.owner.String()
	}
	return text
}

// instantiate makes the nodes of each node template, and their links.
func (c *completer) instantiate() {
	templates := slices.SortedFunc(slices.Values(c.template.GetNodes()), func(a, b *modelv1.NodeTemplate) int {
		return cmp.Compare(a.GetName(), b.GetName())
	})
	for i, stem := range c.stems(templates) {
		template := templates[i]
		e := &entity{id: stem + "_0", home: c, typ: c.types.GetNode()[template.GetType()], assigned: template, node: &node{template: template}}
		c.nodes = append(c.nodes, e)
		c.templates[template.GetName()] = []*entity{e}
		e.selecting = selects(template)
		c.checkDirectives(e)
		c.withoutLifecycle(e)
	}
	c.noteNames()
	c.counting = true
	c.multiply()
	c.visible = append(slices.Clip(c.nodes), c.visible...)
	for _, e := range c.nodes {
		c.addLinks(e)
	}
	c.counting = false
}

func (c *completer) checkDirectives(e *entity) {
	for _, directive := range e.template.GetDirectives() {
		switch {
		case directive == "create", topology.IsObserved(e.template):
			return
		case directive != selectDirective && directive != substituteDirective:
			c.diagnostics.Errorf(diag.Unsupported, e.template.GetRange(), "%s has the directive %q as a fallback, which is not supported", e, directive)
		}
	}
}

// stems gives each template a distinct start for its instances' ids. A name that
// is already a valid variable name is kept, so that other templates cannot change it.
func (c *completer) stems(templates []*modelv1.NodeTemplate) []string {
	stems := make([]string, len(templates))
	if c.outermost() {
		c.stemUses = make(map[string]int, len(templates))
	}
	uses := c.stemUses
	for i, template := range templates {
		if stems[i] = variableName(c.scoped(template.GetName())); c.outermost() && stems[i] == template.GetName() {
			uses[stems[i]] = 1
		}
	}
	for i, template := range templates {
		base := stems[i]
		if c.outermost() && base == template.GetName() {
			continue
		}
		for uses[stems[i]] > 0 {
			uses[base]++
			stems[i] = base + "_" + strconv.Itoa(uses[base])
		}
		uses[stems[i]] = 1
	}
	return stems
}

func variableName(name string) string {
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if name == "" || '0' <= name[0] && name[0] <= '9' {
		return "_" + name
	}
	return name
}
