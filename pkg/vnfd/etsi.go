package vnfd

import (
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// The node types of SOL001 that become something of a provider's, and the VNF's own.
const (
	vnfType     = "tosca.nodes.nfv.VNF"
	vduType     = "tosca.nodes.nfv.Vdu.Compute"
	storageType = "tosca.nodes.nfv.Vdu.VirtualBlockStorage"
	linkType    = "tosca.nodes.nfv.VnfVirtualLink"
	vduCpType   = "tosca.nodes.nfv.VduCp"
	extCpType   = "tosca.nodes.nfv.VnfExtCp"
)

func isETSI(typeName string) bool {
	return strings.HasPrefix(typeName, "tosca.") && strings.Contains(typeName, ".nfv.")
}

// descends reports whether a type is, or derives from, the one that ETSI gives a name, in whatever namespace.
func descends(types map[string]*modelv1.Type, name, etsiName string) bool {
	is := func(fullName string) bool {
		declared, _, _ := strings.Cut(fullName, "@")
		return declared == etsiName
	}
	return is(name) || slices.ContainsFunc(types[name].GetAncestors(), is)
}

// etsiAncestor returns the nearest of ETSI's types that a type is or derives from, or "".
func etsiAncestor(types map[string]*modelv1.Type, name string) string {
	for _, name := range append([]string{name}, types[name].GetAncestors()...) {
		if declared, _, _ := strings.Cut(name, "@"); isETSI(declared) {
			return declared
		}
	}
	return ""
}
