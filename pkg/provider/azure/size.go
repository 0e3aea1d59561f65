package azure

import (
	"cmp"
	"context"
	"maps"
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

// catalog is what a region offers the subscription.
type catalog struct {
	location string
	sizes    []size
	// left has what remains of each quota, by its name in lower case. One that is absent has no limit.
	left map[string]float64
}

func (a *account) catalog(ctx context.Context) (c catalog, err error) {
	if c.location, err = a.location(ctx); err != nil {
		return c, err
	}
	if c.sizes, err = a.sizes(ctx, c.location); err != nil {
		return c, err
	}
	usages, err := all[armcompute.Usage](ctx, a.usage.NewListPager(c.location, nil))
	c.left = map[string]float64{}
	for _, usage := range usages {
		c.left[strings.ToLower(value(value(usage.Name).Value))] = float64(value(usage.Limit) - int64(value(usage.CurrentValue)))
	}
	return c, err
}

// demands returns what a machine of the size takes of each quota.
func (s size) demands() map[string]float64 {
	return map[string]float64{"virtualmachines": 1, "cores": s.cpus, strings.ToLower(s.family): s.cpus}
}

// count takes so many machines of a size from the quotas.
func (c catalog) count(s size, machines float64) {
	for quota, amount := range s.demands() {
		if _, limited := c.left[quota]; limited {
			c.left[quota] -= machines * amount
		}
	}
}

// afford refuses a size that a quota has no room for.
func (c catalog) afford(s size) error {
	demands := s.demands()
	for _, quota := range slices.Sorted(maps.Keys(demands)) {
		if left, limited := c.left[quota]; limited && left < demands[quota] {
			return fault.Newf(fault.ErrRefused, "a %s needs %.0f of Azure's quota of %s in %s, which leaves %.0f", s.name, demands[quota], quota, c.location, max(left, 0))
		}
	}
	return nil
}

func (c catalog) named(name string) (size, bool) {
	if i := slices.IndexFunc(c.sizes, func(s size) bool { return strings.EqualFold(s.name, name) }); i >= 0 {
		return c.sizes[i], true
	}
	return size{}, false
}

// choose returns the size that a spec names, or else the smallest that fits, and that the quotas allow if they allow any.
func (c catalog) choose(spec provider.MachineSpec) (size, error) {
	nics := float64(len(spec.NICs))
	if spec.Size != "" {
		s, ok := c.named(spec.Size)
		switch {
		case !ok:
			return s, fault.Newf(fault.ErrInvalid, "Azure offers this subscription no size %s in %s", spec.Size, c.location)
		case s.nics < nics:
			return s, fault.Newf(fault.ErrInvalid, "a %s takes at most %.0f NICs, not %.0f", s.name, s.nics, nics)
		}
		return s, nil
	}
	architecture, memory := cmp.Or(spec.Architecture, "amd64"), cmp.Or(float64(spec.Memory)/gibibyte, 1)
	fitting := slices.DeleteFunc(slices.Clone(c.sizes), func(s size) bool {
		return !s.ordinary || s.architecture != architecture || s.cpus < float64(spec.CPUs) || s.memory < memory || s.nics < nics
	})
	if len(fitting) == 0 {
		return size{}, fault.Newf(fault.ErrInvalid, "Azure offers this subscription no %s size in %s with %d CPUs, %.1f GiB of memory and %.0f NICs",
			architecture, c.location, max(spec.CPUs, 1), memory, max(nics, 1))
	}
	slices.SortFunc(fitting, func(x, y size) int {
		return cmp.Or(cmp.Compare(x.cpus, y.cpus), cmp.Compare(x.memory, y.memory), cmp.Compare(x.name, y.name))
	})
	return fitting[max(slices.IndexFunc(fitting, func(s size) bool { return c.afford(s) == nil }), 0)], nil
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
