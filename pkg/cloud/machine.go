package cloud

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func (j *job) machine() Machine {
	return Machine{Owner: j.own(), Host: j.text("host"), Account: Account(j.task), Provider: j.provider}
}

func (j *job) machineSpec() (provider.MachineSpec, error) {
	spec := provider.MachineSpec{
		CPUs: number[uint32](j, "num_cpus"), Memory: j.bytes("mem_size"), Disk: j.bytes("disk_size"),
		Architecture: plan.GoName(j.text("architecture")), Distribution: strings.ToLower(j.text("distribution")), Version: j.text("version"),
		Size: j.text("size"), Image: j.text("image"), Engine: j.input("engine").GetBoolean(),
	}
	for _, nic := range j.items("nics") {
		spec.NICs = append(spec.NICs, provider.NICSpec{NetworkID: text(value.Lookup(nic, "network_id")), IP: j.address(value.Lookup(nic, "ip_address"))})
	}
	for _, mount := range j.items("volumes") {
		spec.Volumes = append(spec.Volumes, provider.Mount{VolumeID: text(value.Lookup(mount, "volume_id")), Location: text(value.Lookup(mount, "location"))})
	}
	return spec, j.fault()
}

func (j *job) checkMachine(ctx context.Context, checker provider.Checker) error {
	spec, err := j.machineSpec()
	if err != nil {
		return err
	}
	return checker.Machine(ctx, spec)
}

func (j *job) createMachine(ctx context.Context) error {
	spec, err := j.machineSpec()
	if err != nil {
		return err
	}
	m := j.machine()
	if err := j.agents.Prepare(ctx, m, &spec); err != nil {
		return err
	}
	machine, err := j.provider.EnsureMachine(ctx, m.Owner, spec)
	if err != nil {
		return err
	}
	return j.describeMachine(machine, max(len(spec.NICs), 1))
}

// describeMachine gives the outputs of a machine that is to have some number of NICs.
func (j *job) describeMachine(machine provider.Machine, want int) error {
	if len(machine.NICs) < want {
		return fmt.Errorf("the machine %s has %d NICs, and needs %d", machine.ID, len(machine.NICs), want)
	}
	j.sayf("the machine %s has the address %s", machine.ID, machine.NICs[0].IP)
	j.outputs["machine_id"] = machine.ID
	j.describeNICs(machine.NICs)
	return nil
}

// The standard's NetworkInfo and PortInfo.
type (
	networkInfo struct {
		Name      string   `json:"network_name"`
		ID        string   `json:"network_id"`
		Addresses []string `json:"addresses"`
	}
	portInfo struct {
		Name      string   `json:"port_name"`
		ID        string   `json:"port_id"`
		NetworkID string   `json:"network_id"`
		MAC       string   `json:"mac_address,omitempty"`
		Addresses []string `json:"addresses"`
	}
)

func (j *job) describeNICs(nics []provider.NIC) {
	networks, ports, names := map[string]networkInfo{}, map[string]portInfo{}, j.items("port_names")
	for i, nic := range nics {
		addresses := []string{}
		if nic.IP.IsValid() {
			addresses = append(addresses, nic.IP.String())
		}
		key := cmp.Or(nic.Network.Name, nic.Network.ID)
		if other, taken := networks[key]; taken && other.ID != nic.Network.ID {
			key = nic.Network.ID
		}
		networks[key] = networkInfo{nic.Network.Name, nic.Network.ID, append(networks[key].Addresses, addresses...)}
		name := fmt.Sprint("nic_", i)
		j.outputs[name] = output(nic.IP)
		if i < len(names) && ports[text(names[i])].Name == "" {
			name = text(names[i])
		}
		ports[name] = portInfo{name, nic.ID, nic.Network.ID, nic.MAC, addresses}
	}
	j.outputs["networks"], j.outputs["ports"] = networks, ports
	j.outputs["private_address"], j.outputs["public_address"] = output(nics[0].IP), output(nics[0].IP)
}

func (j *job) awaitMachine(ctx context.Context) error { return j.agents.Await(ctx, j.machine()) }

func (j *job) deleteMachine(ctx context.Context) error {
	m := j.machine()
	if err := j.agents.Remove(ctx, m); err != nil {
		return err
	}
	return j.provider.DeleteMachine(ctx, m.Owner)
}

func (j *job) readPort(ctx context.Context) error {
	machine, err := j.provider.FindMachine(ctx, j.owner("machine"))
	if err != nil {
		return err
	}
	index := j.input("nic").GetInteger()
	if index < 0 || index >= int64(len(machine.NICs)) {
		return fmt.Errorf("the machine %s has no NIC %d", machine.ID, index)
	}
	j.outputs["ip_address"] = output(machine.NICs[index].IP)
	return nil
}
