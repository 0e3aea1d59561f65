package grammar

import (
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

func (d *decoder) value(e entry) *modelv1.Value { return d.expression(e.Value) }

// expression reads a value that may have functions in it at any depth.
func (d *decoder) expression(n *yamlfile.Node) *modelv1.Value { return d.readExpression(d, n) }

func (d *decoder) simpleExpression(n *yamlfile.Node) *modelv1.Value {
	if call := d.simpleCall(n); call != nil {
		return call
	}
	d.warnOfForeignCall(n)
	return n.ValueWith(d.simpleExpression)
}

// simpleFunctions lists the intrinsic functions of 1.x (1.3 section 4).
func simpleFunctions() []string {
	return []string{
		"get_input", "get_property", "get_attribute", "get_operation_output", "get_nodes_of_type", "get_artifact",
		"concat", "join", "token",
	}
}

// simpleCall reads a 1.x function: a map whose one key is the function's name.
func (d *decoder) simpleCall(n *yamlfile.Node) *modelv1.Value {
	if len(n.Entries) != 1 {
		return nil
	}
	e := n.Entries[0]
	name := e.Key.Text
	switch {
	case name == "token" && e.Value.Kind != yamlfile.List:
		// A Credential may have nothing but its token.
		return nil
	case slices.Contains(simpleFunctions(), name):
		return d.callOf(n, name, e.Value)
	case !strings.HasPrefix(name, "get"):
		return nil
	}
	meant, near := diag.Nearest(name, slices.Values(simpleFunctions()))
	if !near {
		return nil
	}
	d.diagnostics.Errorf(diag.UnknownFunction, e.Key.Range(), "there is no function %q", name).Hintf("did you mean %q?", meant)
	return syntax.Malformed()
}

// callOf makes a call of a built-in function from a list of arguments, or from the only one.
func (d *decoder) callOf(at *yamlfile.Node, name string, given *yamlfile.Node) *modelv1.Value {
	arguments := d.arguments(given)
	if signature, _ := function.Lookup(name); !signature.Accepts(len(arguments)) {
		d.diagnostics.Errorf(diag.InvalidArgument, at.Range(), "%s takes %s, and is given %d", name, signature.Arity(), len(arguments))
		return syntax.Malformed()
	}
	if d.version1 && strings.HasPrefix(name, "get_") {
		// INDEX is the index of the instance (1.3 section 2.20.2).
		for i, argument := range arguments {
			if i > 0 && argument.GetText() == "INDEX" {
				arguments[i] = value.At(value.Call("node_index"), argument.Range)
			}
		}
	}
	if name == "get_nodes_of_type" && value.IsText(arguments[0]) {
		d.file.Mentions = append(d.file.Mentions, syntax.Mention{Kind: syntax.NodeKind, Argument: arguments[0]})
	}
	return callAt(at, name, arguments...)
}

func (d *decoder) arguments(given *yamlfile.Node) []*modelv1.Value {
	nodes := given.Items
	if given.Kind != yamlfile.List && given.Kind != yamlfile.Null {
		nodes = []*yamlfile.Node{given}
	}
	arguments := make([]*modelv1.Value, len(nodes))
	for i, n := range nodes {
		arguments[i] = d.expression(n)
	}
	return arguments
}

func callAt(at *yamlfile.Node, name string, arguments ...*modelv1.Value) *modelv1.Value {
	call := value.Call(name, arguments...)
	call.Range = at.Range()
	return call
}
