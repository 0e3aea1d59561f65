package normative

import "strings"

// Prefix may stand before any name of a normative type.
const Prefix = "tosca:"

// Aliases returns the other names of a normative type: its shorthand names, and
// the full name that an earlier version of the standard gave it.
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
	case name == Standard, name == Configure, name == Bash, name == Python, strings.HasPrefix(short, "network."):
		return []string{short, last}
	default:
		return []string{short}
	}
}
