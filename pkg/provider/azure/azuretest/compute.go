package azuretest

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
)

func (c *Cloud) acceptMachine(id string, old, vm *armcompute.VirtualMachine) *refusal {
	if refused := cmp.Or(c.checkSize(old, vm), c.checkNICs(id, vm), c.checkDisks(id, vm)); refused != nil {
		return refused
	}
	p := vm.Properties
	if c.allocationFails {
		p.ProvisioningState = new("Failed")
		c.failure = refuse(http.StatusOK, "AllocationFailed", "Allocation failed. We do not have sufficient capacity for the requested VM size in this region.")
	}
	c.announceDisks(old, vm)
	if old != nil {
		return nil
	}
	system := value(p.OSProfile)
	if refused := cmp.Or(checkLogin(system), checkImage(p.StorageProfile.ImageReference)); refused != nil {
		return refused
	}
	userData, err := base64.StdEncoding.DecodeString(value(system.CustomData))
	if err != nil {
		return invalid("InvalidParameter", "Custom data in OSProfile must be in Base64 encoding.")
	}
	p.OSProfile.CustomData = nil // Azure never gives it back.
	disk := &armcompute.Disk{Properties: &armcompute.DiskProperties{DiskSizeGB: new(int32(30))}}
	if refused := c.disks.put(value(p.StorageProfile.OSDisk.Name), disk, http.Header{"If-None-Match": {"*"}}); refused != nil {
		return refuse(http.StatusConflict, "ConflictingUserInput", "Disk %s already exists.", value(p.StorageProfile.OSDisk.Name))
	}
	c.running[*vm.Name] = true
	if c.options.Booted != nil {
		c.pending = append(c.pending, func() { c.options.Booted(*vm.Name, string(userData)) })
	}
	return nil
}

func checkLogin(system armcompute.OSProfile) *refusal {
	keys := value(value(system.LinuxConfiguration).SSH).PublicKeys
	if system.AdminPassword == nil && len(keys) == 0 {
		return invalid("InvalidParameter", "Authentication using either SSH or by user name and password must be enabled in Linux profile.")
	}
	if slices.ContainsFunc(keys, func(key *armcompute.SSHPublicKey) bool { return !strings.HasPrefix(value(key.KeyData), "ssh-rsa ") }) {
		return invalid("InvalidParameter", "The value of parameter linuxConfiguration.ssh.publicKeys.keyData is invalid.")
	}
	return nil
}

func checkImage(r *armcompute.ImageReference) *refusal {
	_, refused := image(value(r.Publisher), value(r.Offer), value(r.SKU), value(r.Version))
	return refused
}

// announceDisks has the test told of the data disks that a machine has gained.
func (c *Cloud) announceDisks(old, vm *armcompute.VirtualMachine) {
	had := value(value(value(old).Properties).StorageProfile).DataDisks
	for _, disk := range vm.Properties.StorageProfile.DataDisks {
		if c.options.Attached != nil && !slices.ContainsFunc(had, func(d *armcompute.DataDisk) bool { return *d.Lun == *disk.Lun }) {
			c.pending = append(c.pending, func() { c.options.Attached("/dev/disk/azure/scsi1/lun" + strconv.Itoa(int(*disk.Lun))) })
		}
	}
}

func (c *Cloud) checkSize(old, vm *armcompute.VirtualMachine) *refusal {
	name := string(value(vm.Properties.HardwareProfile.VMSize))
	switch s, known := sizes()[name]; {
	case !known || s.withheld:
		return refuse(http.StatusConflict, "SkuNotAvailable", "The requested size %s is currently not available in location %s.", name, region)
	case len(vm.Properties.NetworkProfile.NetworkInterfaces) > s.nics:
		return invalid("NetworkInterfaceCountExceeded", "The number of network interfaces exceeds the maximum allowed for the size %s.", name)
	case old == nil && (!c.hasRoom(name+"Family", s.cpus) || !c.hasRoom("virtualMachines", 1)):
		return refuse(http.StatusConflict, "OperationNotAllowed",
			"Operation could not be completed as it results in exceeding approved Total Regional Cores quota. Location: %s.", region)
	}
	return nil
}

func (c *Cloud) checkNICs(id string, vm *armcompute.VirtualMachine) *refusal {
	primaries, vnets := 0, map[string]bool{}
	for _, reference := range vm.Properties.NetworkProfile.NetworkInterfaces {
		nic := c.nics.byID(reference.ID)
		if nic == nil {
			return dangling(reference.ID, id)
		}
		if user := c.machineWith(*nic.ID); user != "" && user != *vm.Name {
			return invalid("NicInUse", "Network Interface %s is used by existing resource %s.", *nic.ID, user)
		}
		vnets[parent(*ipOf(nic).Subnet.ID)] = true
		if value(value(reference.Properties).Primary) {
			primaries++
		}
	}
	if primaries != 1 {
		return invalid("VirtualMachineMustHaveOneNetworkInterfaceAsPrimary", "Virtual machine %s must have one network interface set as the primary.", id)
	}
	if len(vnets) > 1 {
		return invalid("SubnetsNotInSameVnet", "The subnets of %s do not belong to the same virtual network.", id)
	}
	return nil
}

func (c *Cloud) checkDisks(id string, vm *armcompute.VirtualMachine) *refusal {
	luns := map[int32]bool{}
	for _, disk := range vm.Properties.StorageProfile.DataDisks {
		if c.disks.byID(disk.ManagedDisk.ID) == nil {
			return dangling(disk.ManagedDisk.ID, id)
		}
		if user := c.machineWith(*disk.ManagedDisk.ID); user != "" && user != *vm.Name {
			return refuse(http.StatusConflict, "OperationNotAllowed", "Disk %s is attached to VM %s.", *disk.ManagedDisk.ID, user)
		}
		if disk.Lun == nil || luns[*disk.Lun] {
			return invalid("InvalidParameter", "A disk at LUN %d already exists.", value(disk.Lun))
		}
		luns[*disk.Lun] = true
	}
	return nil
}

// machineWith names the machine that has a NIC or a data disk, if any.
func (c *Cloud) machineWith(id string) string {
	for name, vm := range c.machines.items {
		p := vm.Properties
		if slices.ContainsFunc(p.NetworkProfile.NetworkInterfaces, func(n *armcompute.NetworkInterfaceReference) bool { return *n.ID == id }) ||
			slices.ContainsFunc(p.StorageProfile.DataDisks, func(d *armcompute.DataDisk) bool { return *d.ManagedDisk.ID == id }) {
			return name
		}
	}
	return ""
}

func (c *Cloud) releaseMachine(vm *armcompute.VirtualMachine) *refusal {
	storage := vm.Properties.StorageProfile
	if value(storage.OSDisk.DeleteOption) == armcompute.DiskDeleteOptionTypesDelete {
		delete(c.disks.items, *storage.OSDisk.Name)
	}
	for _, disk := range storage.DataDisks {
		if value(disk.DeleteOption) == armcompute.DiskDeleteOptionTypesDelete {
			delete(c.disks.items, path.Base(*disk.ManagedDisk.ID))
		}
	}
	if c.options.Destroyed != nil {
		c.pending = append(c.pending, func() { c.options.Destroyed(*vm.Name) })
	}
	return nil
}

func (c *Cloud) instanceView(name string) (*armcompute.VirtualMachineInstanceView, *refusal) {
	state := "PowerState/deallocated"
	if c.running[name] {
		state = "PowerState/running"
	}
	_, refused := c.machines.get(name)
	return &armcompute.VirtualMachineInstanceView{Statuses: []*armcompute.InstanceViewStatus{{Code: &state}}}, refused
}

func (c *Cloud) setRunning(name string, running bool) *refusal {
	c.running[name] = running
	_, refused := c.machines.get(name)
	return refused
}

func (c *Cloud) acceptDisk(id string, _, disk *armcompute.Disk) *refusal {
	p, least := disk.Properties, int32(1)
	if source := value(p.CreationData).SourceResourceID; source != nil {
		snapshot := c.snapshots.byID(source)
		if snapshot == nil {
			return dangling(source, id)
		}
		least = *snapshot.Properties.DiskSizeGB
		p.DiskSizeGB = cmp.Or(p.DiskSizeGB, &least)
	}
	if value(p.DiskSizeGB) < least || value(p.DiskSizeGB) > 32767 {
		return invalid("InvalidParameter", "The value '%d' of parameter 'disk.diskSizeGb' is out of range.", value(p.DiskSizeGB))
	}
	return nil
}

func (c *Cloud) releaseDisk(disk *armcompute.Disk) *refusal {
	if user := c.machineWith(*disk.ID); user != "" {
		return refuse(http.StatusConflict, "OperationNotAllowed", "Disk %s is attached to VM %s.", *disk.Name, user)
	}
	return nil
}
