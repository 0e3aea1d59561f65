package azure

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"slices"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	"golang.org/x/crypto/ssh"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

const (
	// maxUserData is Azure's limit for custom data.
	maxUserData = 65535
	loginName   = "azureuser"
)

func (a *account) EnsureMachine(ctx context.Context, owner provider.Owner, spec provider.MachineSpec) (provider.Machine, error) {
	o := objectOf("machine", owner)
	if len(spec.NICs) == 0 {
		spec.NICs = []provider.NICSpec{{}}
	}
	_, err := a.machines.ensure(ctx, o, sync.OnceValues(func() (*armcompute.VirtualMachine, error) {
		vm, err := a.designMachine(ctx, o, spec)
		if err != nil {
			return nil, err
		}
		vm.Properties.NetworkProfile, err = a.ensureNICs(ctx, o, vm.Location, spec.NICs)
		return vm, err
	}))
	if err != nil {
		return provider.Machine{}, err
	}
	return a.FindMachine(ctx, owner)
}

// designMachine makes every choice, and changes nothing.
func (a *account) designMachine(ctx context.Context, o object, spec provider.MachineSpec) (*armcompute.VirtualMachine, error) {
	if len(spec.UserData) > maxUserData {
		return nil, fault.Newf(fault.ErrInvalid, "the user data has %d bytes, and Azure takes %d", len(spec.UserData), maxUserData)
	}
	location, err := a.location(ctx)
	if err != nil {
		return nil, err
	}
	size, err := a.chooseSize(ctx, location, spec)
	if err != nil {
		return nil, err
	}
	image, imageSize, err := chooseImage(spec, size.architecture)
	if err != nil {
		return nil, err
	}
	disk := &armcompute.OSDisk{
		Name:         new(o.name + "-os"),
		CreateOption: new(armcompute.DiskCreateOptionTypesFromImage),
		DeleteOption: new(armcompute.DiskDeleteOptionTypesDelete),
		ManagedDisk:  &armcompute.ManagedDiskParameters{StorageAccountType: new(armcompute.StorageAccountTypesStandardSSDLRS)},
	}
	if wanted := gibibytes(spec.Disk); wanted > imageSize {
		disk.DiskSizeGB = &wanted
	}
	system, err := osProfile(o.name, spec.UserData)
	return &armcompute.VirtualMachine{Location: &location, Tags: o.tags(), Properties: &armcompute.VirtualMachineProperties{
		HardwareProfile: &armcompute.HardwareProfile{VMSize: new(armcompute.VirtualMachineSizeTypes(size.name))},
		StorageProfile:  &armcompute.StorageProfile{ImageReference: image, OSDisk: disk},
		OSProfile:       system,
	}}, err
}

// osProfile has the login that Azure insists on, with a key whose private half is thrown away.
func osProfile(name, userData string) (*armcompute.OSProfile, error) {
	key, _, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	public, err := ssh.NewPublicKey(key)
	if err != nil {
		return nil, err
	}
	profile := &armcompute.OSProfile{
		ComputerName:  &name,
		AdminUsername: new(loginName),
		LinuxConfiguration: &armcompute.LinuxConfiguration{
			DisablePasswordAuthentication: new(true),
			SSH: &armcompute.SSHConfiguration{PublicKeys: []*armcompute.SSHPublicKey{{
				Path:    new("/home/" + loginName + "/.ssh/authorized_keys"),
				KeyData: new(strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public)))),
			}}},
		},
	}
	if userData != "" {
		profile.CustomData = new(base64.StdEncoding.EncodeToString([]byte(userData)))
	}
	return profile, nil
}

func (a *account) FindMachine(ctx context.Context, owner provider.Owner) (provider.Machine, error) {
	o := objectOf("machine", owner)
	vm, err := a.machines.find(ctx, o)
	if err != nil {
		return provider.Machine{}, err
	}
	machine := provider.Machine{ID: value(vm.ID)}
	for i := range value(value(vm.Properties).NetworkProfile).NetworkInterfaces {
		nic, err := a.describeNIC(ctx, o.nic(i))
		if err != nil {
			return provider.Machine{}, err
		}
		machine.NICs = append(machine.NICs, nic)
	}
	machine.Running, err = a.running(ctx, o)
	return machine, err
}

func (a *account) running(ctx context.Context, o object) (bool, error) {
	view, err := a.compute.InstanceView(ctx, a.group, o.name, nil)
	return slices.ContainsFunc(view.Statuses, func(s *armcompute.InstanceViewStatus) bool {
		return value(s.Code) == "PowerState/running"
	}), explain(err)
}

// SetRunning stops by deallocating, as Azure charges for a machine that is merely off.
func (a *account) SetRunning(ctx context.Context, owner provider.Owner, running bool) error {
	o := objectOf("machine", owner)
	return persist(ctx, func() error {
		if _, err := a.machines.find(ctx, o); err != nil {
			return err
		}
		if !running {
			poller, err := a.compute.BeginDeallocate(ctx, a.group, o.name, nil)
			return await(ctx, poller, err)
		}
		if already, err := a.running(ctx, o); already || err != nil {
			return err
		}
		poller, err := a.compute.BeginStart(ctx, a.group, o.name, nil)
		return await(ctx, poller, err)
	})
}

func (a *account) DeleteMachine(ctx context.Context, owner provider.Owner) error {
	o := objectOf("machine", owner)
	if err := a.machines.delete(ctx, o); err != nil {
		return err
	}
	if err := a.nics.deleteParts(ctx, o); err != nil {
		return err
	}
	return a.firewalls.deleteParts(ctx, o)
}
