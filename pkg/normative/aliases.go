package normative

import "strings"

// Prefix may stand before any name of a normative type.
const Prefix = "tosca:"

// Aliases returns the other names of a normative type: its shorthand names, the
// full name that an earlier version of the standard gave it, and its name in the
// Simple Profile for TOSCA 2.0.
func Aliases(name string) []string {
	parts := strings.SplitN(name, ".", 3)
	if len(parts) < 3 {
		return nil
	}
	short := parts[2]
	last := name[strings.LastIndexByte(name, '.')+1:]
	switch {
	case name == BlockStorage, name == ObjectStorage:
		return []string{short, last, "tosca.nodes." + last}
	case short == "Abstract.Storage":
		return []string{short, "AbstractStorage"}
	case name == Standard:
		return []string{short, last, "Lifecycle.Standard"}
	case name == Configure:
		return []string{short, last, "Relationship.Configure"}
	case strings.HasPrefix(short, "template."):
		return []string{short, "Template." + last, strings.ToLower(short)}
	case name == Observe, name == Bash, name == Python, strings.HasPrefix(short, "network."):
		return []string{short, last}
	default:
		return []string{short}
	}
}
