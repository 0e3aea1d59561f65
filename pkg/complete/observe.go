package complete

import (
	"cmp"
	"maps"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

const standardInterface = "Standard"

// withoutLifecycle takes from a node marked "observe" the operations that would make or unmake it.
func (c *completer) withoutLifecycle(e *entity) {
	if !topology.IsObserved(e.template) {
		return
	}
	if schema.Derives(c.types.GetNode(), e.template.GetType(), normative.Compute) {
		c.diagnostics.Errorf(diag.Unsupported, e.template.GetRange(), "%s is a Compute node, which cannot be observed", e).
			Hintf(`for a machine that exists, say "select"`)
	}
	template := messages.Shallow(e.template)
	template.Interfaces = maps.Clone(template.GetInterfaces())
	for ifaceName, iface := range e.template.GetInterfaces() {
		// As in a plan, another interface counts only where the type lacks the usual one.
		if ifaceName != standardInterface && e.typ.GetInterfaces()[standardInterface] != nil {
			continue
		}
		kept := messages.Shallow(iface)
		kept.Operations = maps.Clone(iface.GetOperations())
		for _, name := range []string{"create", "configure", "start", "stop", "delete"} {
			if implementation := kept.GetOperations()[name].GetImplementation(); implementation != nil {
				c.diagnostics.Warnf(diag.Unsupported, cmp.Or(implementation.GetRange(), template.GetRange()),
					"operation %s.%s of %s has no effect, because the node is observed, not created", ifaceName, name, e).
					Hintf("read its attributes in Observe.read")
			}
			delete(kept.Operations, name)
		}
		template.Interfaces[ifaceName] = kept
	}
	e.template, e.assigned = template, template
}
