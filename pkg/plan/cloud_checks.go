package plan

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// checkAccount reports whether the project has an account.
func (p *planner) checkAccount(name string, at *modelv1.Range) bool {
	if p.kindOf(name) != "" {
		return true
	}
	finding := p.diagnostics.Errorf(diag.UnknownCompute, at, "the project has no provider %q", name)
	if accounts := slices.Sorted(maps.Keys(p.options.GetAccounts())); len(accounts) > 0 {
		finding.Hintf("it has %s; add another with tutti provider add", strings.Join(accounts, ", "))
	} else {
		finding.Hintf("add it with tutti provider add; --compute also takes local, inventory and, without a server, docker")
	}
	return false
}

// checkCloud makes sure that providers can make their nodes as the template describes them.
func (p *planner) checkCloud() {
	for _, node := range p.model.GetNodes() {
		c := cloudChecker{p, node, p.backings[node.GetId()]}
		if objectOf(p.topology, node) == "" || isOutside(node) || !c.requireKnown(cloudProperty(p.topology, node, "provider"), "provider") {
			continue
		}
		switch account := c.backing.GetAccount(); {
		case account == "":
			c.checkUnserved()
		case p.namedAccount(node) == "" || p.checkAccount(account, c.at(node.GetProperties()["provider"])):
			c.check()
		}
	}
}

// cloudChecker checks one node.
type cloudChecker struct {
	*planner
	node    *modelv1.Node
	backing *modelv1.Backing
}

func (c cloudChecker) at(v *modelv1.Value) *modelv1.Range {
	return cmp.Or(v.GetRange(), c.node.GetRange())
}

func (c cloudChecker) refuse(v *modelv1.Value, format string, arguments ...any) diag.Finding {
	return c.diagnostics.Errorf(diag.InvalidCloudNode, c.at(v), "node %q "+format, append([]any{c.node.GetTemplate()}, arguments...)...)
}

func (c cloudChecker) requireKnown(v *modelv1.Value, name string) bool {
	if !value.Known(v) {
		c.refuse(v, "has a property %q that is known only at run time, and the plan depends on it", name)
	}
	return value.Known(v)
}

// ignores warns of those of some values that are given.
func (c cloudChecker) ignores(values map[string]*modelv1.Value, names ...string) {
	for _, name := range names {
		if v := values[name]; !value.IsNull(v) && !value.Equal(v, value.Text("")) {
			c.diagnostics.Warnf(diag.Unsupported, c.at(v), "%q of node %q has no effect with %s", name, c.node.GetTemplate(), c.maker())
		}
	}
}

func (c cloudChecker) maker() string {
	if account := c.backing.GetAccount(); account != "" {
		return "the provider " + account
	}
	return "a machine that no provider makes"
}

func (c cloudChecker) checkUnserved() {
	switch {
	case topology.IsObserved(c.node):
	case needsProvider(c.topology, c.node):
		c.refuse(nil, "is a %s, which only a provider can make", c.node.GetType()).
			Hintf("use --compute docker, or --compute with a name from tutti provider list")
	case c.backing != nil && c.topology.Is(c.node, normative.CloudCompute):
		c.ignores(c.node.GetProperties(), "provider", "size", "image")
	}
}

func (c cloudChecker) check() {
	properties := c.node.GetProperties()
	for _, late := range c.late.requirements[c.node.GetId()] {
		if slices.Contains([]string{"link", "network", "public_ip", "machine", "local_storage"}, late.GetRequirement()) {
			c.refuse(nil, "has its requirement %q fulfilled during the run, and the plan depends on it", late.GetRequirement())
			return
		}
	}
	switch objectOf(c.topology, c.node) {
	case objectMachine:
		c.checkMachine()
	case objectNetwork:
		c.checkNetwork(properties)
	case objectPort:
		c.checkPort(properties)
	case objectVolume:
		c.ignores(properties, "name")
		if properties["volume_id"].GetText() != "" && properties["snapshot_id"].GetText() != "" {
			c.refuse(properties["snapshot_id"], "names both a volume that exists and a snapshot to make one from")
		}
	case objectAddress:
		c.checkTarget("network", true)
	case objectForwarding:
		c.checkTarget("public_ip", false)
		c.checkTarget("machine", false)
	case objectRule:
		c.checkRule(properties)
	}
}

// checkTarget makes sure that a requirement's target is the same account's or, if it may be, exists without one.
func (c cloudChecker) checkTarget(requirement string, mayExist bool) {
	target := targetOf(c.topology, c.node, requirement)
	if target == nil || c.backings[target.GetId()].GetAccount() == c.backing.GetAccount() {
		return
	}
	exists := isOutside(target) || topology.IsObserved(target) || target.GetSubstitute() != nil || c.makesItself(target)
	if account := target.GetOrigin().GetAccount(); !mayExist || !exists || account != "" && account != c.backing.GetAccount() {
		c.refuseStranger(target)
	}
}

func (c cloudChecker) refuseStranger(target *modelv1.Node) {
	c.refuse(nil, "needs %q, which is not of its provider %s", target.GetTemplate(), c.backing.GetAccount()).
		Relatedf(target.GetRange(), "that node is here").Hintf("give both the same provider, or leave both to --compute")
}

func (c cloudChecker) checkMachine() {
	system, size := c.node.GetCapabilities()["os"].GetProperties(), c.node.GetCapabilities()["host"].GetProperties()
	if name := system["type"].GetText(); name != "" && GoName(name) != "linux" {
		c.refuse(system["type"], "asks for %s, and providers make only Linux machines", name)
	}
	c.ignores(size, "cpu_frequency")
	c.ignores(c.node.GetAttributes(), addressAttributes()...)
	if c.backing.GetKind() == ComputeDocker {
		c.ignores(size, "disk_size")
		c.ignores(map[string]*modelv1.Value{"size": cloudProperty(c.topology, c.node, "size")}, "size")
	}
	if nics := nicsOf(c.topology, c.node); len(nics) > 1 && isDefault(nics[1]) {
		c.refuse(nics[1].GetProperties()["is_default"], "has more than one default port")
	}
	locations := map[string]bool{}
	for _, r := range c.topology.Outgoing(c.node.GetId()) {
		if isAttachment(c.topology, r) {
			c.checkAttachment(r, locations)
		}
	}
}

func (c cloudChecker) checkAttachment(r *modelv1.Relationship, locations map[string]bool) {
	volume := c.topology.Node(r.GetTarget())
	if !isOutside(volume) && c.backings[volume.GetId()].GetAccount() != c.backing.GetAccount() {
		if !c.makesItself(volume) && !topology.IsObserved(volume) {
			c.refuseStranger(volume)
		}
		return
	}
	if device := r.GetProperties()["device"]; !value.IsNull(device) {
		c.diagnostics.Warnf(diag.Unsupported, c.at(device), "the provider %s chooses the device of volume %q", c.backing.GetAccount(), volume.GetTemplate()).
			Hintf("read it from the relationship's attribute device")
	}
	c.checkLocation(r, locations)
}

func (c cloudChecker) checkNetwork(properties map[string]*modelv1.Value) {
	c.ignores(properties, "start_ip", "end_ip", "segmentation_id", "network_type", "physical_network")
	if c.topology.Is(c.node, normative.CloudNetwork) {
		c.ignores(properties, "is_default")
	}
	if version := properties["ip_version"]; version.GetInteger() == 6 {
		c.refuse(version, "asks for IPv6, and providers make only IPv4 networks")
	}
	if dhcp := properties["dhcp_enabled"]; value.IsBool(dhcp) && !dhcp.GetBoolean() {
		c.ignores(properties, "dhcp_enabled")
	}
	c.checkRange(properties["cidr"])
	c.checkAddress(properties["gateway_ip"])
}

func (c cloudChecker) checkPort(properties map[string]*modelv1.Value) {
	c.ignores(properties, "ip_range_start", "ip_range_end")
	c.requireKnown(properties["order"], "order")
	c.requireKnown(properties["is_default"], "is_default")
	c.checkAddress(properties["ip_address"])
	c.checkTarget("link", true)
	cidr := targetOf(c.topology, c.node, "link").GetProperties()["cidr"]
	within, _ := netip.ParsePrefix(cidr.GetText()) // What is wrong with either has its own report.
	if ip, err := netip.ParseAddr(properties["ip_address"].GetText()); err == nil && within.IsValid() && !within.Contains(ip) {
		c.refuse(properties["ip_address"], "has an address outside its network's range, %s", value.Describe(cidr))
	}
	nics := nicsOf(c.topology, machineOf(c.topology, c.node))
	if topology.IsObserved(c.node) && orderOf(c.node) > 0 && targetOf(c.topology, c.node, "link") == nil && slices.Contains(nics, c.node) {
		c.refuse(properties["order"], "observes a NIC of order %d, which its machine does not have", orderOf(c.node))
	}
}

func (c cloudChecker) checkRule(properties map[string]*modelv1.Value) {
	c.checkTarget("public_ip", false)
	if last := properties["last_port"]; value.IsInt(last) && last.GetInteger() < properties["port"].GetInteger() {
		c.refuse(last, "has a last_port below its port")
	}
	for _, source := range properties["sources"].GetList().GetItems() {
		if value.Equal(source, value.Text("")) {
			c.refuse(source, "has an empty source")
		}
		c.checkRange(source)
	}
}

func (c cloudChecker) checkRange(v *modelv1.Value) {
	if prefix, err := netip.ParsePrefix(v.GetText()); v.GetText() != "" && (err != nil || prefix != prefix.Masked()) {
		c.refuse(v, "has %s in place of a range of addresses", value.Describe(v)).Hintf("write it as 192.0.2.0/24, or 192.0.2.7/32 for one address")
	}
}

func (c cloudChecker) checkAddress(v *modelv1.Value) {
	if _, err := netip.ParseAddr(v.GetText()); v.GetText() != "" && err != nil {
		c.refuse(v, "has %s in place of an IP address", value.Describe(v))
	}
}
