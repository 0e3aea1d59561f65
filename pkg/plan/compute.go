package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const localAddress = "127.0.0.1"

func addressAttributes() []string { return []string{"private_address", "public_address"} }

func (p *planner) isCompute(node *modelv1.Node) bool {
	return node.GetSubstitute() == nil && p.topology.Is(node, normative.Compute)
}

// makesMachine reports whether a Compute's create runs elsewhere and gives it an address.
func makesMachine(create action, node *modelv1.Node) bool {
	return create.runsElsewhere() && slices.ContainsFunc(addressAttributes(), func(name string) bool { return createSets(node, name) })
}

func (p *planner) computeAddresses() []*modelv1.Assignment {
	var assignments []*modelv1.Assignment
	for _, node := range p.model.GetNodes() {
		if p.backings[node.GetId()].GetProvider() != ComputeLocal {
			continue
		}
		for _, name := range addressAttributes() {
			assignments = append(assignments, &modelv1.Assignment{
				Target: &modelv1.Reference{Owner: node.GetId(), Name: name},
				Value:  value.Text(localAddress),
			})
		}
	}
	return assignments
}

// warnOfMismatchedComputes says where a Compute node describes another machine than this one.
func (p *planner) warnOfMismatchedComputes() {
	local := p.options.GetLocal()
	for _, node := range p.model.GetNodes() {
		if p.backings[node.GetId()].GetProvider() != ComputeLocal {
			continue
		}
		warn := func(what string, asked *modelv1.Value, actual string) {
			p.diagnostics.Warnf(diag.ComputeMismatch, cmp.Or(asked.GetRange(), node.GetRange()),
				"Compute node %q has the %s %s, but this machine backs it, with %s", node.GetTemplate(), what, value.Describe(asked), actual).
				Sensitive(asked.GetSensitive())
		}
		expect := func(what string, asked *modelv1.Value, actual string) {
			if asked.GetText() != "" && actual != "" && goName(asked.GetText()) != actual {
				warn(what, asked, strconv.Quote(actual))
			}
		}
		system := node.GetCapabilities()["os"].GetProperties()
		expect("operating system", system["type"], local.GetOs())
		expect("architecture", system["architecture"], local.GetArchitecture())
		expect("distribution", system["distribution"], local.GetDistribution())
		size := node.GetCapabilities()["host"].GetProperties()
		if cpus := int64(local.GetCpus()); cpus > 0 && size["num_cpus"].GetInteger() > cpus {
			warn("num_cpus", size["num_cpus"], strconv.FormatInt(cpus, 10))
		}
		if memory := float64(local.GetMemory()); memory > 0 && size["mem_size"].GetScalar().GetMagnitude() > memory {
			warn("mem_size", size["mem_size"], fmt.Sprintf("%.1f GB", memory/1e9))
		}
		for _, name := range addressAttributes() {
			expect(name, node.GetAttributes()[name], localAddress)
		}
		for _, artifact := range node.GetArtifacts() {
			if p.isImage(artifact) {
				p.diagnostics.Warnf(diag.ComputeMismatch, cmp.Or(artifact.GetRange(), node.GetRange()),
					"the image %q is not used, because this machine backs Compute node %q", artifact.GetName(), node.GetTemplate())
			}
		}
	}
}

// goName returns Go's name for an operating system, an architecture or this machine's address.
func goName(name string) string {
	switch name = strings.ToLower(name); name {
	case "x86_64", "x86-64", "x64":
		return "amd64"
	case "x86_32", "x86", "i386", "i686":
		return "386"
	case "aarch64":
		return "arm64"
	case "mac", "macos", "mac os", "osx":
		return "darwin"
	case "localhost":
		return localAddress
	}
	return name
}
