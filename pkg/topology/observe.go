package topology

// ObserveDirective marks a node that another brings into being.
const ObserveDirective = "observe"

// IsObserved reports whether a node, or its template, is only ever read.
func IsObserved(node interface{ GetDirectives() []string }) bool {
	directives := node.GetDirectives()
	return len(directives) > 0 && directives[0] == ObserveDirective
}
