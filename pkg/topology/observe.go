package topology

// IsObserved reports whether a node, or its template, is one that another brings into being.
func IsObserved(node interface{ GetDirectives() []string }) bool {
	directives := node.GetDirectives()
	return len(directives) > 0 && directives[0] == "observe"
}
