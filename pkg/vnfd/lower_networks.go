package vnfd

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// lowerNetworks makes networks of the virtual links, and ports of the connection points.
func (l *lowering) lowerNetworks() {
	for _, link := range l.nodesOf(l.template, linkType) {
		l.lowerLink(link)
	}
	points, outward := l.nodesOf(l.template, vduCpType), l.nodesOf(l.template, extCpType)
	for _, point := range points {
		l.lowerPoint(point)
	}
	for _, point := range outward {
		l.lowerExternalPoint(point, points)
	}
	for _, vdu := range l.nodesOf(l.template, vduType) {
		l.numberPorts(vdu)
	}
	for _, name := range slices.Sorted(maps.Keys(l.shape.GetManagedNetworks())) {
		if !descends(l.types.GetNode(), nodeNamed(l.template, name).GetType(), linkType) {
			l.diagnostics.Errorf(diag.UnknownNode, l.template.GetRange(), "a network is given for %q, which is no virtual link of flavour %q", name, l.shape.GetFlavour())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.shape.GetExternalNetworks())) {
		if !l.joined[name] {
			l.diagnostics.Errorf(diag.UnknownNode, l.template.GetRange(), "a network is given for %q, which is no external connection point of flavour %q", name, l.shape.GetFlavour())
		}
	}
}

func (l *lowering) lowerLink(link *modelv1.NodeTemplate) {
	if id := l.shape.GetManagedNetworks()[link.GetName()]; id != "" {
		setProperty(link, "network_id", value.Text(id))
		return
	}
	chosen := -1
	for i, protocol := range part(link, "", "vl_profile", "virtual_link_protocol_data").GetList().GetItems() {
		switch layer := value.Lookup(protocol, "l3_protocol_data"); {
		case value.IsNull(layer):
		case value.Lookup(layer, "ip_version").GetText() == "ipv6":
			l.diagnostics.Errorf(diag.Unsupported, layer.GetRange(), "virtual link %q asks for IPv6, and providers make only IPv4 networks", link.GetName()).
				Hintf("make the network yourself, and give it as an externally managed virtual link")
		case chosen >= 0:
			l.diagnostics.Errorf(diag.Unsupported, layer.GetRange(), "virtual link %q has a second subnet, and a provider's network has one", link.GetName())
		default:
			chosen = i
		}
	}
	for _, name := range []string{"cidr", "gateway_ip", "dhcp_enabled"} {
		setProperty(link, name, part(link, "", "vl_profile", "virtual_link_protocol_data", max(chosen, 0), "l3_protocol_data", name))
	}
}

// lowerPoint makes a VduCp a port of each instance of its VDU. One that is on none of the VNF's links is external.
func (l *lowering) lowerPoint(point *modelv1.NodeTemplate) {
	var network *modelv1.NodeTemplate
	if links := l.targets(point, "virtual_link", linkType); len(links) > 0 {
		network = links[0]
	} else {
		network = l.externalNetwork(point)
	}
	vdus := l.targets(point, "virtual_binding", vduType)
	if len(vdus) == 0 {
		l.leaveOut(point)
		return
	}
	l.connect(l.follower(point, vdus[0]), vdus[0], network)
}

// lowerExternalPoint gives each machine on a VnfExtCp's internal link a port on the external network.
func (l *lowering) lowerExternalPoint(point *modelv1.NodeTemplate, inner []*modelv1.NodeTemplate) {
	network, links := l.externalNetwork(point), l.targets(point, "internal_virtual_link", linkType)
	var vdus, ports []*modelv1.NodeTemplate
	for _, p := range inner {
		vdu := nodeNamed(l.template, p.GetOneForEach())
		if vdu != nil && len(links) > 0 && slices.Contains(l.targets(p, "virtual_link", linkType), links[0]) && !slices.Contains(vdus, vdu) {
			vdus, ports = append(vdus, vdu), append(ports, l.follower(point, vdu))
		}
	}
	if len(ports) == 0 {
		l.leaveOut(point)
	}
	for i, port := range ports {
		l.connect(port, vdus[i], network)
	}
}

func (l *lowering) leaveOut(point *modelv1.NodeTemplate) {
	point.Count = value.Int(0)
	l.diagnostics.Warnf(diag.Unsupported, point.GetRange(), "connection point %q leads to no VDU, so no port is made for it", point.GetName())
}

// connect puts a port on a machine and on a network, of which nil is the default one.
func (l *lowering) connect(port, vdu, network *modelv1.NodeTemplate) {
	l.require(port, "port", "binding", vdu)
	pair(port, vdu)
	if network != nil {
		l.require(port, "port", "link", network)
	}
}

// externalNetwork adds the network that the shape gives for a connection point, by
// its name or by that of a requirement that is mapped to it. It is nil if there is none.
func (l *lowering) externalNetwork(point *modelv1.NodeTemplate) *modelv1.NodeTemplate {
	names := []string{point.GetName()}
	for _, mapping := range l.template.GetSubstitution().GetRequirements() {
		if slices.ContainsFunc(mapping.GetTargets(), func(t *modelv1.MappedRequirement) bool { return t.GetNode() == point.GetName() }) {
			names = append(names, mapping.GetName())
		}
	}
	var id string
	for _, name := range names {
		id, l.joined[name] = cmp.Or(id, l.shape.GetExternalNetworks()[name]), true
	}
	if id == "" {
		return nil
	}
	network := &modelv1.NodeTemplate{Name: point.GetName() + "_network", Range: point.GetRange(), Type: normative.Network}
	setProperty(network, "network_id", value.Text(id))
	l.add(network)
	return network
}

// numberPorts puts those of a VDU's ports that have no order after the others, as they are written.
func (l *lowering) numberPorts(vdu *modelv1.NodeTemplate) {
	ports := slices.DeleteFunc(slices.Concat(l.nodesOf(l.template, vduCpType), l.nodesOf(l.template, extCpType)), func(p *modelv1.NodeTemplate) bool {
		return p.GetOneForEach() != vdu.GetName()
	})
	var next int64
	for _, port := range ports {
		if order := part(port, "", "order"); order != nil {
			next = max(next, order.GetInteger()+1)
		}
	}
	for _, port := range ports {
		if part(port, "", "order") == nil {
			setProperty(port, "order", value.Int(next))
			next++
		}
	}
}
