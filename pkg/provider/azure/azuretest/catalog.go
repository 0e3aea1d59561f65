package azuretest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
)

// familyQuota is the CPUs that machines of one family may have together.
const familyQuota = 10

type size struct {
	cpus, memory, nics int
	architecture       string
	// withheld sizes are not for this subscription, and unfunded ones are of a family whose quota is zero.
	withheld, unfunded bool
}

func sizes() map[string]size {
	return map[string]size{
		"Standard_B1ls":     {cpus: 1, memory: 1, nics: 2, architecture: "x64", withheld: true},
		"Standard_B1s":      {cpus: 1, memory: 1, nics: 2, architecture: "x64"},
		"Standard_B2als_v2": {cpus: 2, memory: 4, nics: 2, architecture: "x64", unfunded: true},
		"Standard_B2pls_v2": {cpus: 2, memory: 4, nics: 2, architecture: "Arm64"},
		"Standard_B2s":      {cpus: 2, memory: 4, nics: 3, architecture: "x64"},
		"Standard_D8s_v5":   {cpus: 8, memory: 32, nics: 4, architecture: "x64"},
	}
}

func skus() map[string]*armcompute.ResourceSKU {
	found := map[string]*armcompute.ResourceSKU{}
	for name, s := range sizes() {
		sku := &armcompute.ResourceSKU{Name: &name, Family: new(name + "Family"), ResourceType: new("virtualMachines")}
		for capability, has := range map[string]any{
			"vCPUs": s.cpus, "MemoryGB": s.memory, "MaxNetworkInterfaces": s.nics, "CpuArchitectureType": s.architecture, "HyperVGenerations": "V1,V2",
		} {
			sku.Capabilities = append(sku.Capabilities, &armcompute.ResourceSKUCapabilities{Name: &capability, Value: new(fmt.Sprint(has))})
		}
		if s.withheld {
			sku.Restrictions = []*armcompute.ResourceSKURestrictions{{Type: new(armcompute.ResourceSKURestrictionsTypeLocation)}}
		}
		found[name] = sku
	}
	return found
}

func (c *Cloud) usages() map[string]*armcompute.Usage {
	found := map[string]*armcompute.Usage{}
	note := func(name string, used, limit int) {
		found[name] = &armcompute.Usage{Name: &armcompute.UsageName{Value: &name}, CurrentValue: new(int32(used)), Limit: new(int64(limit))}
	}
	note("virtualMachines", len(c.machines.items), c.quota)
	for name, s := range sizes() {
		used, limit := 0, familyQuota
		for _, vm := range c.machines.items {
			if string(*vm.Properties.HardwareProfile.VMSize) == name {
				used += s.cpus
			}
		}
		if s.unfunded {
			limit = 0
		}
		note(name+"Family", used, limit)
	}
	return found
}

// hasRoom reports whether a quota allows so much more.
func (c *Cloud) hasRoom(quota string, amount int) bool {
	usage := c.usages()[quota]
	return int64(*usage.CurrentValue)+int64(amount) <= *usage.Limit
}

// imageVersion is the only one of each image.
const imageVersion = "1.0.0"

// image finds one in the marketplace.
func image(publisher, offer, sku, version string) (*armcompute.VirtualMachineImage, *refusal) {
	name := publisher + ":" + offer + ":" + sku
	if version != imageVersion && version != "latest" || !slices.Contains([]string{
		"Debian:debian-12:12-gen2", "Debian:debian-12:12-arm64", "Debian:debian-13:13-gen2", "RedHat:RHEL:9-lvm-gen2",
		"Canonical:0001-com-ubuntu-server-jammy:22_04-lts-arm64", "publisher:offer:sku", "publisher:offer:paid",
	}, name) {
		return nil, refuse(http.StatusNotFound, "NotFound", "Artifact: VMImage was not found.")
	}
	p := &armcompute.VirtualMachineImageProperties{Architecture: new(armcompute.ArchitectureTypesX64)}
	if strings.HasSuffix(sku, "arm64") {
		p.Architecture = new(armcompute.ArchitectureTypesArm64)
	}
	if sku == "paid" {
		p.Plan = &armcompute.PurchasePlan{Name: &sku}
	}
	return &armcompute.VirtualMachineImage{Name: new(imageVersion), Properties: p}, nil
}
