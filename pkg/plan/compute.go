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

func isLocalAddress(v *modelv1.Value) bool {
	return v.GetText() == localAddress || strings.EqualFold(v.GetText(), "localhost")
}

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
	for _, node := range p.model.GetNodes() {
		if p.backings[node.GetId()].GetProvider() != ComputeLocal {
			continue
		}
		m := mismatch{p, node, "this machine"}
		m.compare(p.options.GetLocal())
		for _, name := range addressAttributes() {
			if assigned := node.GetAttributes()[name]; !isLocalAddress(assigned) {
				m.expect(name, assigned, localAddress)
			}
		}
		for _, artifact := range node.GetArtifacts() {
			if p.isImage(artifact) {
				p.diagnostics.Warnf(diag.ComputeMismatch, cmp.Or(artifact.GetRange(), node.GetRange()),
					"the image %q is not used, because this machine backs Compute node %q", artifact.GetName(), node.GetTemplate())
			}
		}
	}
}

// mismatch warns where a Compute node differs from the machine that backs it.
type mismatch struct {
	*planner
	node *modelv1.Node
	// backer is what messages call the machine.
	backer string
}

func (m mismatch) warn(what string, asked *modelv1.Value, actual string) {
	m.diagnostics.Warnf(diag.ComputeMismatch, cmp.Or(asked.GetRange(), m.node.GetRange()),
		"Compute node %q has the %s %s, but %s backs it, with %s", m.node.GetTemplate(), what, value.Describe(asked), m.backer, actual).
		Sensitive(asked.GetSensitive())
}

func (m mismatch) expect(what string, asked *modelv1.Value, actual string) {
	if asked.GetText() != "" && actual != "" && GoName(asked.GetText()) != actual {
		m.warn(what, asked, strconv.Quote(actual))
	}
}

// compare looks at the operating system, the CPUs and the memory.
func (m mismatch) compare(machine *modelv1.Machine) {
	system := m.node.GetCapabilities()["os"].GetProperties()
	m.expect("operating system", system["type"], machine.GetOs())
	m.expect("architecture", system["architecture"], machine.GetArchitecture())
	m.expect("distribution", system["distribution"], machine.GetDistribution())
	size := m.node.GetCapabilities()["host"].GetProperties()
	if cpus := int64(machine.GetCpus()); cpus > 0 && size["num_cpus"].GetInteger() > cpus {
		m.warn("num_cpus", size["num_cpus"], strconv.FormatInt(cpus, 10))
	}
	m.expectBytes("mem_size", size["mem_size"], machine.GetMemory())
}

func (m mismatch) expectBytes(what string, asked *modelv1.Value, actual uint64) {
	if actual > 0 && asked.GetScalar().GetMagnitude() > float64(actual) {
		m.warn(what, asked, fmt.Sprintf("%.1f GB", float64(actual)/1e9))
	}
}

// GoName returns Go's name for an operating system or an architecture.
func GoName(name string) string {
	switch name = strings.ToLower(name); name {
	case "x86_64", "x86-64", "x64":
		return "amd64"
	case "x86_32", "x86", "i386", "i686":
		return "386"
	case "aarch64":
		return "arm64"
	case "mac", "macos", "mac os", "osx":
		return "darwin"
	}
	return name
}
