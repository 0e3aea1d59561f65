package vnfd

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// reportUnhonoured names all that a flavour asks for and no provider does. It is an
// error where the service would be another without it, and otherwise a warning.
func (l *lowering) reportUnhonoured() {
	for _, node := range l.template.GetNodes() {
		kind := etsiAncestor(l.types.GetNode(), node.GetType())
		switch kind {
		case "":
		case vnfType, vduType, storageType, linkType, vduCpType, extCpType:
			l.reportValues(node, node.GetProperties())
			l.reportValues(node, node.GetCapabilities()["virtual_compute"].GetProperties())
		default:
			l.diagnostics.Errorf(diag.Unsupported, node.GetRange(), "node %q is a %s, which no provider makes", node.GetName(), kind)
		}
	}
	l.template.Policies = slices.DeleteFunc(l.template.GetPolicies(), l.settlePolicy)
}

// settlePolicy reports whether a policy is ETSI's, and so of no more use: it has sized the shape, or is reported here.
func (l *lowering) settlePolicy(p *modelv1.Policy) bool {
	switch strings.TrimPrefix(etsiAncestor(l.types.GetPolicy(), p.GetType()), "tosca.policies.nfv.") {
	case "":
		return false
	case "ScalingAspects", "InstantiationLevels", "VduInitialDelta", "VduScalingAspectDeltas", "VduInstantiationLevels":
	case "SecurityGroupRule":
		l.diagnostics.Errorf(diag.Unsupported, p.GetRange(), "policy %q is a security group rule, and providers do not filter the traffic of a port", p.GetName()).
			Hintf("filter it on the machine, in an operation of the VDU, and remove the policy")
	case "AffinityRule", "AntiAffinityRule":
		l.diagnostics.Warnf(diag.Unsupported, p.GetRange(), "policy %q has no effect: the provider alone decides where machines run", p.GetName())
	case "VirtualLinkInstantiationLevels", "VirtualLinkBitrateInitialDelta", "VirtualLinkBitrateScalingAspectDeltas":
		l.diagnostics.Warnf(diag.Unsupported, p.GetRange(), "policy %q has no effect: providers neither reserve nor limit bit rates", p.GetName())
	default:
		l.diagnostics.Warnf(diag.Unsupported, p.GetRange(), "policy %q has no effect: Tutti does not act on a %s", p.GetName(), p.GetType())
	}
	return true
}

func (l *lowering) reportValues(node *modelv1.NodeTemplate, values map[string]*modelv1.Value) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		l.reportValue(node, name, values[name])
	}
}

// reportValue judges a property, or a field within one, by the name that SOL001 gives it.
func (l *lowering) reportValue(node *modelv1.NodeTemplate, name string, v *modelv1.Value) {
	at := cmp.Or(v.GetRange(), node.GetRange())
	switch name {
	case "per_vnfc_instance":
		if value.Equal(v, value.Bool(false)) {
			l.diagnostics.Errorf(diag.Unsupported, at, "storage %q is shared by instances, and a provider's volume has one machine", node.GetName())
		}
	case "boot_data", "fixed_ip_address":
		if asksFor(v) {
			l.diagnostics.Errorf(diag.Unsupported, at, "%q of node %q is not supported, and its machines would be wrong without it", name, node.GetName()).
				Hintf("set the machine up in the VDU's Standard operations")
		}
	case "boot_order", "nfvi_constraints", "monitoring_parameters", "logical_node", "requested_additional_capabilities", "compute_requirements",
		"virtual_mem_oversubscription_policy", "vdu_mem_requirements", "numa_enabled", "huge_pages_requirements",
		"virtual_cpu_clock", "virtual_cpu_oversubscription_policy", "vdu_cpu_requirements", "virtual_cpu_pinning",
		"vdu_storage_requirements", "rdma_enabled", "bitrate_requirement", "virtual_network_interface_requirements", "vnic_type", "trunk_mode",
		"floating_ip_activated", "min_bitrate_requirements", "max_bitrate_requirements", "qos", "test_access", "l2_protocol_data", "ip_allocation_pools":
		if asksFor(v) {
			l.diagnostics.Warnf(diag.Unsupported, at, "%q of node %q has no effect: no provider honours it", name, node.GetName())
		}
	case "virtual_local_storage":
		if disks := v.GetList().GetItems(); len(disks) > 1 {
			l.diagnostics.Errorf(diag.Unsupported, disks[1].GetRange(), "VDU %q has a second local disk, and a provider's machine has one", node.GetName()).
				Hintf("make it a VirtualBlockStorage")
		}
		fallthrough
	case "virtual_memory", "virtual_cpu", "virtual_block_storage_data", "vl_profile", "virtual_link_protocol_data", "l3_protocol_data",
		"protocol", "address_data", "l3_address_data":
		for _, item := range v.GetList().GetItems() {
			l.reportValue(node, name, item)
		}
		for field, inner := range byKey(v) {
			l.reportValue(node, field, inner)
		}
	}
}

// asksFor reports whether a value asks for more than any machine or network has.
func asksFor(v *modelv1.Value) bool {
	if v.GetMap() != nil {
		return slices.ContainsFunc(v.GetMap().GetEntries(), func(e *modelv1.Entry) bool { return asksFor(e.GetValue()) })
	}
	plain := []*modelv1.Value{value.Bool(false), value.Int(0), value.Text(""), value.Text("normal"), value.Text("virtio"), value.List()}
	return !value.IsNull(v) && !slices.ContainsFunc(plain, func(p *modelv1.Value) bool { return value.Equal(p, v) })
}
