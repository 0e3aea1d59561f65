package complete

import (
	"cmp"
	"context"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
)

const (
	substituteDirective = "substitute"
	// maxDepth is how many substitutes may be one inside another.
	maxDepth = 32
)

// substituting is what the topologies of a model share about substitution.
type substituting struct {
	substitutes []*modelv1.Template
	// offers holds the substitutes for each node type that has been asked about.
	offers map[*modelv1.Type][]offer
	// stemUses keeps the ids of all topologies apart.
	stemUses map[string]int
	// population and linked are the numbers of nodes and links so far, in all topologies.
	population, linked int
	// substituted is set once any node is, and exhausted once a limit is passed.
	substituted, exhausted bool
}

// standIn is what a topology has if it stands in for a node.
type standIn struct {
	outer *entity
	depth int
	// subtopology is the path of the processor's template that the topology is, or is inside.
	subtopology string
	// choice says which template it is, and why.
	choice *modelv1.Substitute
	// handed gives, for each mapped requirement, the outer link whose target it takes.
	handed map[*modelv1.Requirement]*entity
	// borrowed gives the selectable node that a node from outside stands for.
	borrowed map[*entity]string
	// turns counts the relationships that each mapped capability has taken.
	turns map[string]int
}

// scoped returns the model's name for something that the topology names.
func (s *standIn) scoped(name string) string {
	if s.outermost() {
		return name
	}
	return cmp.Or(s.inside(), s.subtopology) + "/" + name
}

// outermost reports whether the topology is the template's own.
func (s *standIn) outermost() bool { return s.outer == nil && s.subtopology == "" }

// inside returns the id of the node that the topology stands in for, if any.
func (s *standIn) inside() string {
	if s.outer == nil {
		return ""
	}
	return s.outer.id
}

// substitute gives a topology to each node that asks for one (2.0 section 15). The
// links around such a node are decided by then, so its topology can take their targets.
func (c *completer) substitute(ctx context.Context, resolver Resolver) error {
	for _, e := range c.nodes {
		if c.exhausted || c.overflowed || !e.wantsSubstitute() {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		template, choice := c.chooseSubstitute(e)
		if template == nil || !c.hasRoom(e, template) {
			continue
		}
		inner := c.newCompleter(template)
		inner.standIn = standIn{outer: e, depth: c.depth + 1, subtopology: c.subtopology, choice: choice}
		e.inner, c.substituted = inner, true
		inner.mapInwards()
		inner.instantiate()
		if err := inner.fulfil(ctx, resolver); err != nil {
			return err
		}
		c.exhausted = inner.overflowed
		inner.mapOutwards()
		if err := inner.substitute(ctx, resolver); err != nil {
			return err
		}
	}
	return nil
}

// wantsSubstitute reports whether a node's directives have come as far as "substitute".
func (e *entity) wantsSubstitute() bool {
	for _, directive := range e.template.GetDirectives() {
		if directive != selectDirective {
			return directive == substituteDirective
		}
	}
	return false
}

// fallback returns the directive that follows "substitute", if any.
func (e *entity) fallback() string {
	directives := e.template.GetDirectives()
	if next := slices.Index(directives, substituteDirective) + 1; next < len(directives) {
		return directives[next]
	}
	return ""
}

// leavesToSubstitute reports a requirement that a 1.x node can do without, since only
// its type asks for it, and what its topology needs is for that topology to say.
func (e *entity) leavesToSubstitute(r *modelv1.Requirement) bool {
	if !r.GetImplicit() || !e.template.GetFansOut() {
		return false
	}
	// An ETSI flavour restates the VNF that it stands in for, with links that nothing assigns.
	restates := e.home.outer != nil && e.home.outer.typ == e.typ && !e.home.isHosting(r)
	return restates || e.wantsSubstitute() && e.fallback() == ""
}

// hasRoom reports whether the model's limits allow for one more topology.
func (c *completer) hasRoom(e *entity, template *modelv1.Template) bool {
	switch {
	case c.depth == maxDepth:
		c.reportRecursion(e, template)
	case c.population+len(template.GetNodes()) > maxNodes:
		c.diagnostics.Errorf(diag.LimitExceeded, e.template.GetRange(), "substituting node %q takes the model past its limit of %d nodes", e.template.GetName(), maxNodes)
	default:
		return true
	}
	c.exhausted = true
	return false
}

// reportRecursion prints the chain of substitutes that leads to a node, as far as its first repeat.
func (c *completer) reportRecursion(last *entity, template *modelv1.Template) {
	type step struct {
		node *entity
		by   *modelv1.Substitution
	}
	chain := []step{{last, template.GetSubstitution()}}
	for in := c; in.outer != nil; in = in.outer.home {
		chain = append(chain, step{in.outer, in.template.GetSubstitution()})
	}
	slices.Reverse(chain)
	first := chain[0].node
	finding := c.diagnostics.Errorf(diag.EndlessSubstitution, first.template.GetRange(), "the substitution of %s does not end within %d levels", first, maxDepth)
	for i, s := range chain {
		if slices.ContainsFunc(chain[:i], func(earlier step) bool { return earlier.by == s.by }) {
			finding.Relatedf(s.node.template.GetRange(), "%s is substituted by %s again", s.node, s.by.GetRange().GetFile()).
				Hintf("end the recursion with a substitution filter that the inner node comes to fail")
			return
		}
		finding.Relatedf(s.node.template.GetRange(), "%s is substituted by %s", s.node, s.by.GetRange().GetFile())
	}
}

// everyNode appends the topology's nodes, each followed by those inside it.
func (c *completer) everyNode(all []*entity) []*entity {
	for _, e := range c.nodes {
		if all = append(all, e); e.inner != nil {
			all = e.inner.everyNode(all)
		}
	}
	return all
}

// describeSubstitute completes the model's record of the topology, and adds its
// groups, policies and workflows.
func (c *completer) describeSubstitute(model *modelv1.Model) *modelv1.Substitute {
	for _, e := range c.nodes {
		c.choice.Nodes = append(c.choice.Nodes, e.id)
	}
	c.choice.Inputs = c.settleInputs()
	for _, mapping := range c.template.GetSubstitution().GetOperations() {
		if name := mapping.GetWorkflow(); c.template.GetWorkflows()[name] != nil {
			mapping = messages.Shallow(mapping)
			mapping.Workflow = c.scoped(name)
		}
		c.choice.Operations = append(c.choice.Operations, mapping)
	}
	c.addManagement(model)
	return c.choice
}

// name is what the model and messages call a node's template.
func (e *entity) name() string {
	return e.home.scoped(e.template.GetName())
}
