package complete

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const linkable = "tosca.capabilities.network.Linkable"

// SeeksNetworks reports whether a template asks for a network from outside, and
// whether the filter of such a request says of which provider.
func SeeksNetworks(template *modelv1.Template) (seeks, byProvider bool) {
	note := func(w want, filter *modelv1.Value) {
		if w.node == normative.Network || w.node == normative.CloudNetwork || w.capability == linkable {
			seeks = true
			byProvider = byProvider || value.Contains(filter, func(v *modelv1.Value) bool { return v.GetText() == "provider" })
		}
	}
	eachWant(template, note)
	return seeks, byProvider
}
