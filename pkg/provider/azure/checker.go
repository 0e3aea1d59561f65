package azure

import (
	"context"
	"slices"
	"strconv"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// checker makes the choices that the Ensure calls would, in a picture of the account without what goes.
type checker struct {
	cloud *account
	going []provider.Owner
	// These are read when they are first needed.
	catalog *catalog
	vnet    *armnetwork.VirtualNetwork
}

func (a *account) Checker(going []provider.Owner) provider.Checker {
	return &checker{cloud: a, going: going}
}

func (c *checker) Network(ctx context.Context, spec provider.NetworkSpec) (err error) {
	if c.vnet == nil {
		if c.vnet, _, err = c.cloud.vnets.read(ctx, c.cloud.vnet); err != nil {
			return err
		}
		for _, owner := range c.going {
			removeSubnet(c.vnet, objectOf("network", owner).name)
		}
	}
	if subnetNamed(c.vnet, c.cloud.subnet) == nil {
		return c.cloud.noDefaultNetwork()
	}
	return addSubnet(c.vnet, object{name: provider.Planned + strconv.Itoa(len(c.vnet.Properties.Subnets))}, spec)
}

func (c *checker) Machine(ctx context.Context, spec provider.MachineSpec) error {
	if err := c.readCatalog(ctx); err != nil {
		return err
	}
	d, err := c.cloud.designMachine(ctx, *c.catalog, spec)
	if err != nil {
		return err
	}
	if err := c.cloud.checkImage(ctx, c.catalog.location, d.image, d.size); err != nil {
		return err
	}
	for i, nic := range spec.NICs {
		if err := c.checkFree(ctx, d.subnets[i], nic); err != nil {
			return err
		}
	}
	if err := c.catalog.afford(d.size); err != nil {
		return err
	}
	c.catalog.count(d.size, 1)
	return nil
}

// readCatalog gives the quotas back what the going machines take.
func (c *checker) readCatalog(ctx context.Context) error {
	if c.catalog != nil {
		return nil
	}
	offered, err := c.cloud.catalog(ctx)
	if err != nil {
		return err
	}
	machines, err := c.cloud.machines.list(ctx)
	if err != nil {
		return err
	}
	for _, vm := range machines {
		if !c.goes(vm.Tags) {
			continue
		}
		if s, ok := offered.named(string(value(value(value(vm.Properties).HardwareProfile).VMSize))); ok {
			offered.count(s, -1)
		} else { // Its size has been withdrawn, so nothing tells how much it frees.
			clear(offered.left)
		}
	}
	c.catalog = &offered
	return nil
}

func (c *checker) goes(tags map[string]*string) bool {
	return slices.ContainsFunc(c.going, func(owner provider.Owner) bool {
		return value(tags[uidTag]) == owner.UID && object{owner: owner}.owns(tags)
	})
}

func (c *checker) checkFree(ctx context.Context, subnet string, wanted provider.NICSpec) error {
	if !wanted.IP.IsValid() {
		return nil
	}
	nics, err := c.cloud.nics.list(ctx)
	for _, nic := range nics {
		if ip := ipOf(nic); sameID(value(ip.Subnet).ID, subnet) && value(ip.PrivateIPAddress) == wanted.IP.String() && !c.goes(nic.Tags) {
			return fault.Newf(fault.ErrRefused, "the NIC %s has the address %s", value(nic.Name), wanted.IP)
		}
	}
	return err
}

func (c *checker) Volume(ctx context.Context, spec provider.VolumeSpec) error {
	_, err := c.cloud.designVolume(ctx, object{}, spec)
	return err
}

func (c *checker) ExistingVolume(ctx context.Context, id string) error {
	location, err := c.cloud.location(ctx)
	if err == nil {
		_, err = c.cloud.source(ctx, id, location)
	}
	return err
}

// Address has nothing to find: any subnet can have one.
func (*checker) Address(context.Context, provider.AddressSpec) error { return nil }

func (*checker) Rule(spec provider.RuleSpec) error { return checkRule(spec) }
