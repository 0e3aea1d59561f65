package vnfd

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// lowerMachines makes machines of the VDUs, and volumes of their storage.
func (l *lowering) lowerMachines() {
	images := map[*modelv1.NodeTemplate]*modelv1.Value{}
	for _, storage := range l.nodesOf(l.template, storageType) {
		setProperty(storage, "size", part(storage, "", "virtual_block_storage_data", "size_of_storage"))
		images[storage] = l.takeImage(storage)
	}
	for _, vdu := range l.nodesOf(l.template, vduType) {
		l.size(vdu)
		image := cmp.Or(vdu.GetProperties()["image"], l.takeImage(vdu))
		for _, storage := range l.targets(vdu, "virtual_storage", storageType) {
			if images[storage] != nil {
				image = cmp.Or(image, images[storage])
				l.diagnostics.Warnf(diag.Unsupported, images[storage].GetRange(), "storage %q starts empty: providers boot a machine from an image, not from a volume", storage.GetName()).
					Hintf("a VDU with no image of its own is made from that of its storage")
			}
			l.attach(vdu, storage)
		}
		if setProperty(vdu, "image", image); image == nil {
			l.reportImageless(vdu)
		}
	}
}

func (l *lowering) size(vdu *modelv1.NodeTemplate) {
	least, most := part(vdu, "", "vdu_profile", "min_number_of_instances"), part(vdu, "", "vdu_profile", "max_number_of_instances")
	vdu.Count, vdu.Occurrences = least, &modelv1.Bounds{Min: uint64(least.GetInteger()), Max: new(uint64(most.GetInteger()))}
	if count, ok := l.shape.GetCounts()[vdu.GetName()]; ok {
		vdu.Count = value.Int(int64(count))
	}
	host := cmp.Or(vdu.GetCapabilities()["host"], &modelv1.Capability{Range: vdu.GetRange()})
	for name, v := range map[string]*modelv1.Value{
		"num_cpus":  part(vdu, "virtual_compute", "virtual_cpu", "num_virtual_cpu"),
		"mem_size":  part(vdu, "virtual_compute", "virtual_memory", "virtual_mem_size"),
		"disk_size": part(vdu, "virtual_compute", "virtual_local_storage", 0, "size_of_storage"),
	} {
		if v != nil {
			host.Properties = with(host.GetProperties(), name, v)
		}
	}
	vdu.Capabilities = with(vdu.GetCapabilities(), "host", host)
	if architecture := part(vdu, "virtual_compute", "virtual_cpu", "cpu_architecture"); architecture != nil {
		system := cmp.Or(vdu.GetCapabilities()["os"], &modelv1.Capability{Range: vdu.GetRange()})
		system.Properties = with(system.GetProperties(), "architecture", architecture)
		vdu.Capabilities["os"] = system
	}
}

// takeImage removes a node's image artifacts, and returns the name by which the provider is to know its image, or nil.
func (l *lowering) takeImage(node *modelv1.NodeTemplate) *modelv1.Value {
	image := part(node, "", "sw_image_data", "name")
	for _, name := range slices.Sorted(maps.Keys(node.GetArtifacts())) {
		a := node.GetArtifacts()[name]
		// The short notation has no type, so only the customary name tells.
		if untyped := a.GetType() == "" || a.GetType() == normative.File; !schema.Derives(l.types.GetArtifact(), a.GetType(), normative.Image) && (!untyped || name != "sw_image") {
			continue
		}
		image = cmp.Or(image, a.GetProperties()["name"], value.At(value.Text(path.Base(a.GetFile())), a.GetRange()))
		if slices.ContainsFunc(l.pkg.GetFiles(), func(f *modelv1.File) bool { return f.GetPath() == a.GetFile() }) {
			l.diagnostics.Warnf(diag.Unsupported, a.GetRange(), "the image file of %q is not uploaded: the provider must have an image named %s", node.GetName(), value.Describe(image))
		}
		delete(node.Artifacts, name)
	}
	return image
}

func (l *lowering) reportImageless(vdu *modelv1.NodeTemplate) {
	if part(vdu, "virtual_compute", "virtual_cpu") == nil && len(vdu.GetInterfaces()) == 0 {
		l.diagnostics.Errorf(diag.Unsupported, vdu.GetRange(), "VDU %q describes no machine, and VDUs that are containers are not supported", vdu.GetName()).
			Hintf("for a machine, give it sw_image_data and the capability virtual_compute")
		return
	}
	l.diagnostics.Warnf(diag.Unsupported, vdu.GetRange(), "VDU %q names no software image, so it gets the provider's default one", vdu.GetName()).
		Hintf("give it sw_image_data")
}

// attach gives each instance of a VDU a volume of its own.
func (l *lowering) attach(vdu, storage *modelv1.NodeTemplate) {
	volume := l.follower(storage, vdu)
	for _, r := range vdu.GetRequirements() {
		if r.GetTarget() == storage.GetName() {
			r.Target = volume.GetName()
		}
	}
	l.require(vdu, "machine", "local_storage", volume).Relationship.Properties["location"] = value.Text(path.Join("/mnt", path.Join("/", storage.GetName())))
	pair(vdu, volume)
}
