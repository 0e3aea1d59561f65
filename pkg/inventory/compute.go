package inventory

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// The capabilities of a Compute node that describe its machine.
const (
	HostCapability = "host"
	OSCapability   = "os"
)

const (
	sizeUnit = "MiB"
	mebibyte = 1 << 20
)

// Reservable returns the properties of HostCapability of which a holder takes what it asks for.
func Reservable() []string { return []string{"mem_size", "num_cpus"} }

// ResourceOf describes a host as a Compute node. It brings no types: those of the
// template that binds it serve, so the two cannot be at odds.
func ResourceOf(host *inventoryv1.Host) *inventoryv1.Resource {
	facts, name := host.GetFacts(), host.GetName()
	type values = map[string]*modelv1.Value
	known := func(v values) values {
		maps.DeleteFunc(v, func(_ string, v *modelv1.Value) bool { return v == nil })
		return v
	}
	r := &inventoryv1.Resource{Host: host, Node: &modelv1.Node{
		Template: name, Type: normative.Compute, Origin: &modelv1.Origin{Resource: name, Host: name, Enrolled: true},
		Properties: labelled(host.GetLabels()),
		Attributes: known(values{
			"tosca_id": text(name), "tosca_name": text(name),
			"private_address": text(facts.GetPrivateAddress()), "public_address": text(facts.GetPublicAddress()),
		}),
		Capabilities: map[string]*modelv1.Capability{
			HostCapability: {Properties: known(values{
				"name": text(name), "num_cpus": count(facts.GetCpus()), "mem_size": size(facts.GetMemory()), "disk_size": size(facts.GetDisk()),
			})},
			OSCapability: {Properties: known(values{
				"type": text(facts.GetOs()), "architecture": text(Architecture(facts.GetArchitecture())),
				"distribution": text(facts.GetDistribution()), "version": Release(facts.GetVersion()),
			})},
			"endpoint": {Attributes: known(values{"ip_address": text(facts.GetPrivateAddress())})},
		},
	}}
	number(r, host.GetSerial())
	return r
}

// labelled gives labels as one map, and also as a property each, since the filters
// of TOSCA 1.x cannot look into a map.
func labelled(labels map[string]string) map[string]*modelv1.Value {
	properties := make(map[string]*modelv1.Value, len(labels)+1)
	var entries []*modelv1.Entry
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		label := value.Text(labels[key])
		properties["labels."+key], entries = label, append(entries, value.Entry(key, label))
	}
	properties["labels"] = value.Map(entries...)
	return properties
}

// Architecture returns the name that templates use for what Go calls an architecture.
func Architecture(goName string) string {
	switch goName {
	case "amd64":
		return "x86_64"
	case "386":
		return "x86_32"
	case "arm64":
		return "aarch64"
	}
	return goName
}

func text(s string) *modelv1.Value {
	if s == "" {
		return nil
	}
	return value.Text(s)
}

func count(n uint32) *modelv1.Value {
	if n == 0 {
		return nil
	}
	return value.Int(int64(n))
}

func size(bytes uint64) *modelv1.Value {
	whole := bytes / mebibyte
	if whole == 0 {
		return nil
	}
	return value.Scalar(&modelv1.Scalar{Text: strconv.FormatUint(whole, 10) + " " + sizeUnit, Type: normative.Size, Magnitude: float64(whole * mebibyte)})
}

// Release keeps the major and minor version of a distribution, which is what templates
// ask for. It returns nil for text that is no version.
func Release(id string) *modelv1.Value {
	parts := strings.Split(id+".0", ".")
	version, err := value.ParseVersion(parts[0] + "." + parts[1])
	if err != nil {
		return nil
	}
	return value.Version(version)
}
