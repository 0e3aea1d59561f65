package azure

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// usualImageSize is the disk of most Linux images, in GiB. Azure refuses a smaller one than the image's.
const usualImageSize = 30

// release is a version of a distribution, with its images as PUBLISHER:OFFER:SKU.
type release struct {
	distribution, version string
	amd64, arm64          string
	size                  int32
}

// releases has each distribution's default first.
func releases() []release {
	return []release{
		{"debian", "12", "Debian:debian-12:12-gen2", "Debian:debian-12:12-arm64", usualImageSize},
		{"debian", "13", "Debian:debian-13:13-gen2", "Debian:debian-13:13-arm64", usualImageSize},
		{"ubuntu", "24.04", "Canonical:ubuntu-24_04-lts:server", "Canonical:ubuntu-24_04-lts:server-arm64", usualImageSize},
		{"ubuntu", "22.04", "Canonical:0001-com-ubuntu-server-jammy:22_04-lts-gen2", "Canonical:0001-com-ubuntu-server-jammy:22_04-lts-arm64", usualImageSize},
		{"rhel", "9", "RedHat:RHEL:9-lvm-gen2", "", 64},
		{"rhel", "8", "RedHat:RHEL:8-lvm-gen2", "", 64},
	}
}

// chooseImage returns an image, and the size of its disk in GiB.
func chooseImage(spec provider.MachineSpec, architecture string) (*armcompute.ImageReference, int32, error) {
	if spec.Image != "" {
		image, err := imageNamed(spec.Image)
		return image, usualImageSize, err
	}
	var known []string
	for _, r := range releases() {
		name := map[string]string{"amd64": r.amd64, "arm64": r.arm64}[architecture]
		if name == "" {
			continue
		}
		if cmp.Or(spec.Distribution, r.distribution) == r.distribution && sameVersion(spec.Version, r.version) {
			image, err := imageNamed(name)
			return image, r.size, err
		}
		known = append(known, r.distribution+" "+r.version)
	}
	return nil, 0, fault.Newf(fault.ErrInvalid, "Tutti knows no Azure image of %s for %s: name an image, or use one of %s",
		strings.TrimSpace(spec.Distribution+" "+spec.Version), architecture, strings.Join(known, ", "))
}

// sameVersion compares the parts that both have, as numbers: 22.4.0 is 22.04.
func sameVersion(wanted, offered string) bool {
	x, y := strings.Split(wanted, "."), strings.Split(offered, ".")
	n := min(len(x), len(y))
	return wanted == "" || slices.EqualFunc(x[:n], y[:n], func(a, b string) bool { return strings.TrimLeft(a, "0") == strings.TrimLeft(b, "0") })
}

func imageNamed(name string) (*armcompute.ImageReference, error) {
	if strings.HasPrefix(name, "/subscriptions/") {
		return &armcompute.ImageReference{ID: &name}, nil
	}
	parts := strings.Split(name, ":")
	if len(parts) == 3 {
		parts = append(parts, "latest")
	}
	if len(parts) != 4 {
		return nil, fault.Newf(fault.ErrInvalid, "the image %q is neither PUBLISHER:OFFER:SKU[:VERSION] nor a resource ID", name)
	}
	return &armcompute.ImageReference{Publisher: &parts[0], Offer: &parts[1], SKU: &parts[2], Version: &parts[3]}, nil
}

// checkImage looks for an image, and makes sure that a machine of a size can start from it.
func (a *account) checkImage(ctx context.Context, location string, image *armcompute.ImageReference, s size) error {
	if image.ID != nil {
		_, err := a.source(ctx, *image.ID, location)
		return err
	}
	publisher, offer, sku, version := *image.Publisher, *image.Offer, *image.SKU, *image.Version
	name := strings.Join([]string{publisher, offer, sku, version}, ":")
	missing := fault.Newf(fault.ErrNotFound, "Azure has no image %s in %s", name, location)
	if version == "latest" {
		latest, err := a.images.List(ctx, location, publisher, offer, sku, &armcompute.VirtualMachineImagesClientListOptions{Orderby: new("name desc"), Top: new(int32(1))})
		if len(latest.VirtualMachineImageResourceArray) == 0 {
			return cmp.Or(fault.IgnoreNotFound(explain(err)), missing)
		}
		version = value(latest.VirtualMachineImageResourceArray[0].Name)
	}
	found, err := a.images.Get(ctx, location, publisher, offer, sku, version, nil)
	switch p := value(found.Properties); {
	case err != nil:
		return cmp.Or(fault.IgnoreNotFound(explain(err)), missing)
	case p.Plan != nil:
		return fault.Newf(fault.ErrInvalid, "the image %s needs a purchase plan", name)
	case (value(p.Architecture) == armcompute.ArchitectureTypesArm64) != (s.architecture == "arm64"):
		return fault.Newf(fault.ErrInvalid, "the image %s is not for %s, which a %s has", name, s.architecture, s.name)
	}
	return nil
}
