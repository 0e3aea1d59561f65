package complete

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const ipAddress = "ip_address"

// takesHostAddress reports whether a capability is an Endpoint with no address of its own.
func (c *completer) takesHostAddress(e *entity, capability string) bool {
	return c.isEndpoint(e, capability) && e.written(field{capability, ipAddress, true}) == nil
}

func (c *completer) isEndpoint(e *entity, capability string) bool {
	return schema.Derives(c.types.GetCapability(), e.typ.GetCapabilities()[capability].GetType(), normative.Endpoint)
}

// address returns a task that refers to the private address of the Compute or container that
// a node is, or is hosted on. Its value is null if there is none.
func (c *completer) address(e *entity) *task {
	if e.address == nil {
		e.address = c.compute(subject{kind: "the host", owner: e}, e.template.GetRange(), func() *modelv1.Value { return c.hostAddress(e) })
	}
	return e.address
}

func (c *completer) hostAddress(e *entity) *modelv1.Value {
	is := func(nodeType string) bool { return schema.Derives(c.types.GetNode(), e.template.GetType(), nodeType) }
	if is(normative.Compute) || is(normative.DockerContainer) {
		return (&scope{completer: c}).attribute(nil, match{Place: place{Entity: e}, Name: "private_address"})
	}
	switch l, err := c.hostLink(e); {
	case err != nil:
		return stubFor(err, e.template.GetRange())
	case l == nil:
		return value.Null()
	default:
		host, _ := l.end()
		return c.result(c.address(host.Entity))
	}
}
