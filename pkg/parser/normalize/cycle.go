package normalize

import "github.com/tutti-tosca/tutti/pkg/parser/syntax"

// backEdges returns the references that close a cycle. It searches from each of
// names in turn, with a stack of its own so that no chain is too long.
func backEdges(names []string, references map[string][]syntax.Name) []syntax.Name {
	type frame struct {
		name string
		rest []syntax.Name
	}
	var closing []syntax.Name
	// open has a key for each name that was reached, which is true until it is left.
	open := make(map[string]bool, len(names))
	for _, root := range names {
		if _, reached := open[root]; reached {
			continue
		}
		open[root] = true
		for stack := []frame{{root, references[root]}}; len(stack) > 0; {
			top := &stack[len(stack)-1]
			if len(top.rest) == 0 {
				open[top.name], stack = false, stack[:len(stack)-1]
				continue
			}
			next := top.rest[0]
			top.rest = top.rest[1:]
			if onStack, reached := open[next.Text]; onStack {
				closing = append(closing, next)
			} else if !reached {
				open[next.Text], stack = true, append(stack, frame{next.Text, references[next.Text]})
			}
		}
	}
	return closing
}
