package cloudstack

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
	// leastMemory, in MiB, is what a distribution's cloud image needs to boot and install packages.
	leastMemory = 512
	// customSpeed, in MHz, is for an offering that leaves it open.
	customSpeed = "1000"
)

// inUnits rounds up.
func inUnits(bytes, unit uint64) uint64 { return bytes/unit + min(bytes%unit, 1) }

func decimal[N uint16 | uint64](n N) string { return strconv.FormatUint(uint64(n), 10) }

type serviceOffering struct {
	item
	// Memory is in MiB, and RootDiskSize in GiB. With none, the disk can have any size.
	CPUNumber, CPUSpeed, Memory, RootDiskSize uint64
	IsCustomized                              bool
	ServiceOfferingDetails                    map[string]string
}

// fitted gives a custom offering the least figures that it allows and that suffice.
func (o serviceOffering) fitted(cpus, memory uint64) serviceOffering {
	within := func(want uint64, figure string) uint64 {
		least, _ := strconv.ParseUint(o.ServiceOfferingDetails["min"+figure], 10, 64)
		most, _ := strconv.ParseUint(o.ServiceOfferingDetails["max"+figure], 10, 64)
		return min(max(want, least), cmp.Or(most, math.MaxUint64))
	}
	if o.IsCustomized {
		o.CPUNumber, o.Memory = within(cpus, "cpunumber"), within(memory, "memory")
	}
	return o
}

// chooseSize returns the offering that a spec names, or the smallest that fits it. A
// fixed one comes before a custom one, which may promise more than any host has.
func chooseSize(offerings []serviceOffering, spec provider.MachineSpec) (serviceOffering, error) {
	cpus, memory := max(uint64(spec.CPUs), 1), max(inUnits(spec.Memory, mebibyte), leastMemory)
	if spec.Size != "" {
		o, err := named("service offering", spec.Size, offerings)
		return o.fitted(cpus, memory), err
	}
	for _, custom := range []bool{false, true} {
		var fitting []serviceOffering
		for _, o := range offerings {
			o = o.fitted(cpus, memory)
			if o.IsCustomized == custom && o.CPUNumber >= cpus && o.Memory >= memory &&
				(o.RootDiskSize == 0 || o.RootDiskSize >= inUnits(spec.Disk, gibibyte)) {
				fitting = append(fitting, o)
			}
		}
		if len(fitting) > 0 {
			return slices.MinFunc(fitting, func(a, b serviceOffering) int {
				return cmp.Or(cmp.Compare(a.CPUNumber, b.CPUNumber), cmp.Compare(a.Memory, b.Memory),
					cmp.Compare(a.RootDiskSize, b.RootDiskSize), cmp.Compare(a.CPUSpeed, b.CPUSpeed), cmp.Compare(a.Name, b.Name))
			}), nil
		}
	}
	return serviceOffering{}, fault.Newf(fault.ErrInvalid,
		"no CloudStack service offering has %d CPUs, %d MiB of memory and %d GiB of disk; it has: %s",
		cpus, memory, inUnits(spec.Disk, gibibyte), names(offerings))
}

func (a *account) serviceOffering(ctx context.Context, zone string, spec provider.MachineSpec) (serviceOffering, error) {
	offerings, err := list[serviceOffering](ctx, a.client, "listServiceOfferings", "serviceoffering", a.scoped(params{"zoneid": zone}))
	if err != nil {
		return serviceOffering{}, err
	}
	return chooseSize(offerings, spec)
}

type diskOffering struct {
	item
	// DiskSize is in GiB.
	DiskSize     uint64
	IsCustomized bool
}

// addTo completes the parameters that give a volume the offering and its size.
func (o diskOffering) addTo(p params) params {
	if p["diskofferingid"] = o.ID; o.IsCustomized {
		p["size"] = decimal(o.DiskSize)
	}
	return p
}

// diskOffering returns the one that gives the smallest volume of at least so many bytes, with that volume's size.
func (a *account) diskOffering(ctx context.Context, bytes uint64) (diskOffering, error) {
	offerings, err := a.diskOfferings(ctx)
	if err != nil {
		return diskOffering{}, err
	}
	var cloud struct {
		Capability struct{ CustomDiskOfferingMinSize, CustomDiskOfferingMaxSize uint64 }
	}
	if err := a.call(ctx, "listCapabilities", params{}, &cloud); err != nil {
		return diskOffering{}, err
	}
	size, custom := max(inUnits(bytes, gibibyte), 1), cloud.Capability
	var fitting []diskOffering
	for _, o := range offerings {
		if o.IsCustomized {
			o.DiskSize = min(max(size, custom.CustomDiskOfferingMinSize), custom.CustomDiskOfferingMaxSize)
		}
		if o.DiskSize >= size {
			fitting = append(fitting, o)
		}
	}
	if len(fitting) == 0 {
		return diskOffering{}, fault.Newf(fault.ErrInvalid, "no CloudStack disk offering holds %d GiB, among: %s", size, names(offerings))
	}
	return slices.MinFunc(fitting, func(a, b diskOffering) int { return cmp.Compare(a.DiskSize, b.DiskSize) }), nil
}

// diskOfferings lists the zone's, or the one that the account names.
func (a *account) diskOfferings(ctx context.Context) ([]diskOffering, error) {
	zone, err := a.zone(ctx)
	if err != nil {
		return nil, err
	}
	offerings, err := list[diskOffering](ctx, a.client, "listDiskOfferings", "diskoffering", a.scoped(params{"zoneid": zone}))
	if err != nil || a.settings["disk_offering"] == "" {
		return offerings, err
	}
	o, err := named("disk offering", a.settings["disk_offering"], offerings)
	return []diskOffering{o}, err
}
