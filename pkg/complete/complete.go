// Package complete turns a normalized template and its inputs into an instance
// model: it evaluates functions and has requirements fulfilled.
//
// Values, node filters and bindings depend on one another. Each is a task that
// runs when something needs it, and once what it needs is done.
package complete

import (
	"cmp"
	"context"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Resolver chooses targets for a batch of requirements.
type Resolver interface {
	Resolve(context.Context, *resolutionv1.Problem) (*resolutionv1.Solution, error)
}

// Options says what there is beyond the template. The zero value has nothing.
type Options struct {
	// Sequel is set to fulfil late requirements, during the run of an earlier model.
	Sequel *modelv1.Sequel
	// Inventory is what "external" means. Without one, "select" nodes and
	// external-only requirements are left open.
	Inventory *inventoryv1.Inventory
	// Existing says that the nodes describe what exists, and so have only the
	// requirements that they assign.
	Existing bool
	// NewComputes gives a dangling host requirement that nothing fulfils a Compute of its own.
	NewComputes bool
	// Counts says how many instances node templates have, in place of their own
	// counts. Those within substitutes go by their names in the model.
	Counts map[string]uint32
	// OwnCounts has the template's own counts when some of those were set. One
	// of them lapses if its own is now another, or its node template has gone.
	OwnCounts map[string]uint32
	// Standing is what exists. Its choices are kept wherever they are still valid.
	Standing *modelv1.Model
	// Attributes are its run-time values, by which late requirements are judged.
	Attributes []*modelv1.Assignment
}

// Complete returns the instance model of a template, or nil if any diagnostic is
// an error. The model shares with the template whatever is the same in both. An
// error is the resolver's or the context's.
func Complete(ctx context.Context, template *modelv1.Template, inputs *modelv1.Inputs, resolver Resolver, options Options) (*modelv1.Model, []*modelv1.Diagnostic, error) {
	c := newCompletion(template.GetTypes()).newCompleter(template)
	c.options = options
	c.past = newPast(options.Sequel, options.Attributes)
	// The model so far may have kept choices that the template alone would not give.
	c.standing = newStanding(cmp.Or(options.Sequel.GetEarlier(), options.Standing))
	c.recallCalls()
	c.substitutes = template.GetSubstitutes()
	c.takeStock()
	c.readInputs(inputs)
	c.instantiate()
	if err := c.fulfil(ctx, resolver); err != nil {
		return nil, nil, err
	}
	if err := c.substitute(ctx, resolver); err != nil {
		return nil, nil, err
	}
	if err := c.addSubtopologies(ctx, resolver); err != nil {
		return nil, nil, err
	}
	c.checkCountNames()
	model, err := c.assemble(ctx)
	if err != nil {
		return nil, nil, err
	}
	diagnostics, secrets := c.diagnostics.All(), c.secretRanges()
	diag.Withhold(diagnostics, secrets)
	if c.diagnostics.Errors() > 0 {
		return nil, diagnostics, nil
	}
	model.Secrets, model.OwnCounts = secrets, c.ownCounts
	return model, diagnostics, nil
}

// secretRanges adds to the template's the values that turned out to be sensitive,
// as their functions may have part of the secret among their arguments.
func (c *completer) secretRanges() []*modelv1.Range {
	ranges := slices.Clone(c.template.GetSecrets())
	seen := map[*modelv1.Range]bool{nil: true}
	for _, secret := range c.secrets {
		value.Contains(secret, func(part *modelv1.Value) bool {
			if at := part.GetRange(); !seen[at] {
				seen[at] = true
				ranges = append(ranges, at)
			}
			return false
		})
	}
	return ranges
}

// completion is what all the topologies of a model share.
type completion struct {
	// ownCounts has the counts that those of Options.Counts have taken the place of.
	ownCounts   map[string]uint32
	options     Options
	types       *modelv1.Types
	diagnostics diag.List
	evaluator   function.Evaluator
	// converter conforms the results of functions.
	converter schema.Checker
	schedule
	stock
	past     past
	standing standing
	// countable has the names of all node templates, if any count is given.
	countable map[string]bool
	// lateEntries counts the candidates and reads of late requirements.
	lateEntries int
	substituting
	// subtopologies holds the topologies that processors name, in the order of their first use.
	subtopologies []*subtopology
	calling
	// secrets holds the sensitive values that have functions, as they were written.
	secrets []*modelv1.Value
	// checks holds the validations that read more than their own value.
	checks []*modelv1.Check
	// externals holds the schemas that warnExternal has seen.
	externals map[*modelv1.Schema]bool
	// constant maps an interface that reads nothing to its form in the model.
	constant map[*modelv1.Interface]*modelv1.Interface
	// queries has the answers of queriesIn, which instances share.
	queries map[*modelv1.Value]*modelv1.Queries
	// evaluations counts the tasks settled, to tell whether a step read anything.
	evaluations int
}

// completer completes one topology, which has its own inputs, names and candidates:
// the template's own, or one that stands in for a node.
type completer struct {
	*completion
	template *modelv1.Template
	standIn
	census

	inputs map[string]*task
	// nodes is in the model's order. links are too, so far as they get bound.
	nodes []*entity
	links []*entity
	// visible holds the nodes that its requirements may choose from: its own, then those it has borrowed.
	visible []*entity
	// templates gives the instances of each node and relationship template.
	templates map[string][]*entity
	// selections and unbound hold the nodes and the links that can go to the resolver.
	selections []selection
	unbound    []*entity
	// allBound is done once every link is decided and nodes know their incoming ones.
	allBound *task
	// postponed holds the links that are left for the run.
	postponed []*entity
	suited    map[suitingKey][]*entity

	surveys     map[surveyKey]*survey
	derived     map[string]*derivation
	tallies     map[bool]*tally
	nodesOfType map[string]*modelv1.Value
	// passed holds the inputs that workflows and triggers give to operations.
	passed map[passedInput]bool
	// triggered holds the operations that triggers define in place, as interfaces of their targets.
	triggered map[*entity]map[string]*modelv1.Interface
}

func newCompletion(types *modelv1.Types) *completion {
	c := &completion{
		types:     types,
		externals: map[*modelv1.Schema]bool{},
		constant:  map[*modelv1.Interface]*modelv1.Interface{},
	}
	c.evaluator = function.Evaluator{Types: c.types, Diagnostics: &c.diagnostics}
	c.converter = schema.Checker{Types: c.types, Mode: schema.Convert, Diagnostics: &c.diagnostics}
	return c
}

func (c *completion) newCompleter(template *modelv1.Template) *completer {
	return &completer{
		completion:  c,
		template:    template,
		inputs:      map[string]*task{},
		templates:   make(map[string][]*entity, len(template.GetNodes())),
		surveys:     map[surveyKey]*survey{},
		nodesOfType: map[string]*modelv1.Value{},
		passed:      passedInputs(template),
	}
}

// put adds to a map, which it makes if need be.
func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}
