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

// ComputeLocal is the compute option that backs Compute nodes with this machine.
const ComputeLocal = "local"

const (
	localAddress = "127.0.0.1"
	waysToBack   = "use --compute local to run its operations on this machine"
)

func addressAttributes() []string { return []string{"private_address", "public_address"} }

func (p *planner) isCompute(node *modelv1.Node) bool {
	return node.GetSubstitute() == nil && p.topology.Is(node, normative.Compute)
}

// checkComputes makes sure that a machine stands behind each Compute node: its
// scripts never fall back to the user's own.
func (p *planner) checkComputes() {
	option := p.options.GetCompute()
	if option != "" && option != ComputeLocal {
		p.diagnostics.Errorf(diag.UnknownCompute, nil, "unknown compute option %q", option).
			Hintf("the only option is %q, which is this machine", ComputeLocal)
		return
	}
	for _, node := range p.model.GetNodes() {
		if !p.ownsCompute(node) {
			continue
		}
		if create := p.nodeAction(node, "create"); makesMachine(create, node) {
			p.diagnostics.Errorf(diag.Unsupported, cmp.Or(create.at(), node.GetRange()),
				"Compute node %q creates its own machine, and reaching a machine by its address is not supported", node.GetTemplate())
		} else if option == "" {
			p.diagnostics.Errorf(diag.UnbackedCompute, node.GetRange(), "nothing backs Compute node %q", node.GetTemplate()).Hintf(waysToBack)
		}
	}
}

// makesMachine reports whether a Compute's create runs elsewhere and gives it an address.
func makesMachine(create action, node *modelv1.Node) bool {
	if create.operation.GetImplementation().GetOperationHost() != "ORCHESTRATOR" {
		return false
	}
	for _, output := range create.operation.GetOutputs() {
		if to := output.GetMapping().GetReference(); to.GetOwner() == node.GetId() && slices.Contains(addressAttributes(), to.GetName()) {
			return true
		}
	}
	return false
}

func (p *planner) computeAddresses() []*modelv1.Assignment {
	var assignments []*modelv1.Assignment
	for _, node := range p.model.GetNodes() {
		if !p.ownsCompute(node) {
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
		if !p.ownsCompute(node) {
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
