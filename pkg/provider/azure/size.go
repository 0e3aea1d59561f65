package azure

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// size is one of Azure's machine sizes.
type size struct {
	name, family, architecture string
	// memory is in GiB.
	cpus, memory, nics float64
	// ordinary sizes are for general use, and boot the images of this package from SCSI disks.
	ordinary bool
}

// chooseSize returns the size that a spec names, or else the smallest that fits and that the subscription may use.
func (a *account) chooseSize(ctx context.Context, location string, spec provider.MachineSpec) (size, error) {
	sizes, err := a.sizes(ctx, location)
	if err != nil {
		return size{}, err
	}
	if spec.Size != "" {
		i := slices.IndexFunc(sizes, func(s size) bool { return strings.EqualFold(s.name, spec.Size) })
		if i < 0 {
			return size{}, fault.Newf(fault.ErrInvalid, "Azure offers this subscription no size %s in %s", spec.Size, location)
		}
		return sizes[i], nil
	}
	architecture, memory := cmp.Or(spec.Architecture, "amd64"), cmp.Or(float64(spec.Memory)/gibibyte, 1)
	sizes = slices.DeleteFunc(sizes, func(s size) bool {
		return !s.ordinary || s.architecture != architecture || s.cpus < float64(spec.CPUs) || s.memory < memory || s.nics < float64(len(spec.NICs))
	})
	if len(sizes) == 0 {
		return size{}, fault.Newf(fault.ErrInvalid, "Azure offers this subscription no %s size in %s with %d CPUs, %.1f GiB of memory and %d NICs",
			architecture, location, max(spec.CPUs, 1), memory, len(spec.NICs))
	}
	slices.SortFunc(sizes, func(x, y size) int {
		return cmp.Or(cmp.Compare(x.cpus, y.cpus), cmp.Compare(x.memory, y.memory), cmp.Compare(x.name, y.name))
	})
	quotas, err := all[armcompute.Usage](ctx, a.usage.NewListPager(location, nil))
	i := slices.IndexFunc(sizes, func(s size) bool {
		return !slices.ContainsFunc(quotas, func(q *armcompute.Usage) bool {
			return sameID(value(q.Name).Value, s.family) && float64(value(q.Limit)) < s.cpus
		})
	})
	// If no family has the quota, Azure will say how to get it.
	return sizes[max(i, 0)], err
}

func (a *account) sizes(ctx context.Context, location string) ([]size, error) {
	skus, err := all[armcompute.ResourceSKU](ctx, a.skus.NewListPager(&armcompute.ResourceSKUsClientListOptions{Filter: new("location eq '" + location + "'")}))
	var sizes []size
	for _, sku := range skus {
		withheld := slices.ContainsFunc(sku.Restrictions, func(r *armcompute.ResourceSKURestrictions) bool {
			return value(r.Type) == armcompute.ResourceSKURestrictionsTypeLocation
		})
		if value(sku.ResourceType) == "virtualMachines" && !withheld {
			sizes = append(sizes, sizeOf(sku))
		}
	}
	return sizes, err
}

func sizeOf(sku *armcompute.ResourceSKU) size {
	has := map[string]string{}
	for _, capability := range sku.Capabilities {
		has[value(capability.Name)] = value(capability.Value)
	}
	number := func(text string) float64 {
		n, _ := strconv.ParseFloat(text, 64) // What a size does not state, it has none of.
		return n
	}
	s := size{
		name: value(sku.Name), family: value(sku.Family), architecture: "amd64",
		cpus: number(cmp.Or(has["vCPUsAvailable"], has["vCPUs"])), memory: number(has["MemoryGB"]), nics: number(has["MaxNetworkInterfaces"]),
	}
	if has["CpuArchitectureType"] == "Arm64" {
		s.architecture = "arm64"
	}
	series := strings.TrimPrefix(s.name, "Standard_")
	if i := strings.IndexAny(series, "0123456789"); i >= 0 {
		series = series[:i]
	}
	s.ordinary = slices.Contains([]string{"B", "D", "DS", "E", "F"}, series) && has["vCPUs"] == cmp.Or(has["vCPUsAvailable"], has["vCPUs"]) &&
		strings.Contains(has["HyperVGenerations"], "V2") && strings.Contains(cmp.Or(has["DiskControllerTypes"], "SCSI"), "SCSI")
	return s
}
