package cloudstack

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// nameTries bounds the destroyed machines of one node that can await expunging.
const nameTries = 50

// design is all that is chosen for a machine.
type design struct {
	zone     string
	image    template
	offering serviceOffering
	// disk is the root disk's size, in GiB.
	disk uint64
	// nics name their networks, and the first is the default.
	nics []provider.NICSpec
}

// designMachine changes nothing.
func (a *account) designMachine(ctx context.Context, spec provider.MachineSpec, networks []network) (d design, err error) {
	if d.zone, err = a.zone(ctx); err != nil {
		return d, err
	}
	if d.image, err = a.image(ctx, d.zone, spec); err != nil {
		return d, err
	}
	if d.offering, err = a.serviceOffering(ctx, d.zone, spec); err != nil {
		return d, err
	}
	least := inUnits(d.image.Size, gibibyte)
	if d.disk = cmp.Or(d.offering.RootDiskSize, max(inUnits(spec.Disk, gibibyte), least)); d.disk < least {
		return d, fault.Newf(fault.ErrInvalid, "the service offering %q has a disk of %d GiB, and the template %q needs %d", d.offering.Name, d.disk, d.image.Name, least)
	}
	d.nics, err = placeNICs(spec.NICs, networks)
	return d, err
}

func placeNICs(wanted []provider.NICSpec, networks []network) (nics []provider.NICSpec, err error) {
	if len(wanted) == 0 {
		wanted = []provider.NICSpec{{}}
	}
	for _, nic := range wanted {
		if nic.NetworkID == provider.Planned {
			continue
		}
		n, err := pickNetwork(networks, nic.NetworkID)
		if err == nil && nic.IP.IsValid() {
			err = n.public().CheckIP(nic.IP)
		}
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(nics, func(other provider.NICSpec) bool { return other.NetworkID == n.ID }) {
			return nil, fault.Newf(fault.ErrInvalid, "CloudStack gives a machine one NIC on a network, and this one asks for two on %q", n.public().Name)
		}
		nics = append(nics, provider.NICSpec{NetworkID: n.ID, IP: nic.IP})
	}
	return nics, nil
}

// params deploy the machine, stopped.
func (d design) params() params {
	p := params{"zoneid": d.zone, "templateid": d.image.ID, "serviceofferingid": d.offering.ID, "startvm": "false"}
	if d.offering.IsCustomized {
		p["details[0].cpuNumber"], p["details[0].memory"] = decimal(d.offering.CPUNumber), decimal(d.offering.Memory)
		if d.offering.CPUSpeed == 0 {
			p["details[0].cpuSpeed"] = customSpeed
		}
	}
	if d.offering.RootDiskSize == 0 && d.disk > inUnits(d.image.Size, gibibyte) {
		p["rootdisksize"] = decimal(d.disk)
	}
	if !slices.ContainsFunc(d.nics, func(nic provider.NICSpec) bool { return nic.IP.IsValid() }) {
		var ids []string
		for _, nic := range d.nics {
			ids = append(ids, nic.NetworkID)
		}
		p["networkids"] = strings.Join(ids, ",")
		return p
	}
	for i, nic := range d.nics {
		p[fmt.Sprintf("iptonetworklist[%d].networkid", i)] = nic.NetworkID
		if nic.IP.IsValid() {
			p[fmt.Sprintf("iptonetworklist[%d].ip", i)] = nic.IP.String()
		}
	}
	return p
}

func (a *account) deploy(ctx context.Context, owner provider.Owner, spec provider.MachineSpec, networks []network) (*machine, error) {
	d, err := a.designMachine(ctx, spec, networks)
	if err != nil {
		return nil, err
	}
	p := a.scoped(d.params())
	p["name"] = objectName(owner)
	if spec.UserData != "" {
		p["userdata"] = base64.StdEncoding.EncodeToString([]byte(spec.UserData))
	}
	for try := 2; ; try++ {
		var deployed struct{ VirtualMachine machine }
		err := a.run(ctx, "deployVirtualMachine", p, &deployed)
		if !says(err, "already exists") || try > nameTries {
			return &deployed.VirtualMachine, err
		}
		// The name is held by a request from before a crash, or by a destroyed machine.
		if m, err := a.settledMachine(ctx, owner); err != nil || m != nil {
			return m, err
		}
		p["name"] = objectName(owner) + "-" + strconv.Itoa(try)
	}
}
