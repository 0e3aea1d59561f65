package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const howToEnrol = `enrol a host with "tutti agent install" or "tutti agent token --host NAME"; "tutti inventory list" shows those that there are`

// lodger finds enrolled hosts for a model's Compute nodes.
type lodger struct {
	*planner
	snapshot  *inventoryv1.Inventory
	tenancies map[string]*modelv1.Tenancy
}

// Lodge chooses the enrolled hosts that --host and --compute inventory ask for. The
// result goes into the options, where every plan of the deployment finds it. The
// tenancies that the options have already are kept wherever they are still valid.
func Lodge(ctx context.Context, model *modelv1.Model, options *modelv1.PlanOptions, snapshot *inventoryv1.Inventory) (map[string]*modelv1.Tenancy, []*modelv1.Diagnostic, error) {
	if len(options.GetHosts()) == 0 && options.GetCompute() != ComputeInventory {
		return nil, nil, nil
	}
	l := &lodger{newPlanner(model, nil, options), snapshot, map[string]*modelv1.Tenancy{}}
	var seeking []*modelv1.Node
	for _, node := range model.GetNodes() {
		switch host := l.namedHost(node); {
		case !l.ownsCompute(node), host == address.LocalHost.Host, host != "" && options.GetEmbedded():
		case host != "":
			l.lodgeAt(node, host)
		case options.GetCompute() == ComputeInventory && l.namedAccount(node) == "" && !makesMachine(l.nodeAction(node, "create"), node):
			seeking = append(seeking, node)
		}
	}
	err := l.seek(ctx, seeking)
	return l.tenancies, l.diagnostics.All(), err
}

// namedHost returns the host that --host gives a node, or "".
func (p *planner) namedHost(node *modelv1.Node) string {
	return cmp.Or(p.options.GetHosts()[node.GetId()], p.options.GetHosts()[node.GetTemplate()])
}

// lodgeAt gives a node the host that the user named, and warns if it does not fit.
func (l *lodger) lodgeAt(node *modelv1.Node, name string) {
	hosts := l.snapshot.GetHosts()
	i, found := slices.BinarySearchFunc(hosts, name, func(host *inventoryv1.Host, name string) int { return strings.Compare(host.GetName(), name) })
	before := l.options.GetTenancies()[node.GetId()]
	switch {
	case found && before.GetSerial() == hosts[i].GetSerial():
		l.tenancies[node.GetId()] = namedTenancy(node, hosts[i])
	case !found || hosts[i].GetRevoked():
		finding := l.diagnostics.Errorf(diag.UnbackedCompute, node.GetRange(), "Compute node %q is given the host %q, which is not enrolled in this project", node.GetTemplate(), name)
		var names []string
		for _, host := range hosts {
			if !host.GetRevoked() {
				names = append(names, host.GetName())
			}
		}
		if near, ok := diag.Nearest(name, slices.Values(names)); ok {
			finding.Hintf("did you mean %q?", near)
		} else {
			finding.Hintf(howToEnrol)
		}
	case hosts[i].GetDrained():
		l.diagnostics.Errorf(diag.UnbackedCompute, node.GetRange(), "Compute node %q is given the host %q, which is drained", node.GetTemplate(), name).
			Hintf(`choose another, or use "tutti agent undrain"`)
	default:
		l.warnOfMisfit(node, hosts[i])
		l.tenancies[node.GetId()] = namedTenancy(node, hosts[i])
	}
}

func namedTenancy(node *modelv1.Node, host *inventoryv1.Host) *modelv1.Tenancy {
	return &modelv1.Tenancy{
		Host: host.GetName(), Serial: host.GetSerial(), Allocation: inventory.Capacity(node), Named: true, Reason: &modelv1.Reason{Summary: "--host names it"},
	}
}

func (l *lodger) warnOfMisfit(node *modelv1.Node, host *inventoryv1.Host) {
	m, facts := mismatch{l.planner, node, fmt.Sprintf("the host %q", host.GetName())}, host.GetFacts()
	m.compare(facts)
	m.expectBytes("disk_size", node.GetCapabilities()[inventory.HostCapability].GetProperties()["disk_size"], facts.GetDisk())
	asked := node.GetCapabilities()[inventory.OSCapability].GetProperties()["version"]
	wanted, actual := asked.GetVersion(), inventory.Release(facts.GetVersion()).GetVersion()
	if wanted != nil && actual != nil && (wanted.GetMajor() != actual.GetMajor() || wanted.GetMinor() > 0 && wanted.GetMinor() != actual.GetMinor()) {
		m.warn("version", asked, facts.GetVersion())
	}
}

// seek has the resolver fit all of some nodes onto hosts together.
func (l *lodger) seek(ctx context.Context, nodes []*modelv1.Node) error {
	if len(nodes) == 0 {
		return nil
	}
	claims := inventory.Claims(l.snapshot)
	claims.Add("this deployment", inventory.Taken(l.model, l.tenancies))
	problem, hosts := &resolutionv1.Problem{Types: l.model.GetTypes()}, map[string]*inventoryv1.Host{}
	ids := map[uint64]string{}
	for _, host := range l.snapshot.GetHosts() {
		candidate := inventory.Selectable(inventory.ResourceOf(host), claims[host.GetSerial()])
		problem.Candidates, hosts[candidate.GetId()] = append(problem.Candidates, candidate), host
		ids[host.GetSerial()] = candidate.GetId()
	}
	for _, node := range nodes {
		name := node.GetTemplate()
		if len(l.topology.Instances(name)) > 1 {
			name = node.GetId()
		}
		problem.Candidates = append(problem.Candidates, &resolutionv1.Candidate{Id: node.GetId(), Name: name, Type: node.GetType()})
		problem.Requirements = append(problem.Requirements, &resolutionv1.Requirement{
			Source: node.GetId(), Range: node.GetRange(), NodeType: normative.Compute, NodeOnly: true,
			Places: []resolutionv1.Place{resolutionv1.Place_PLACE_EXTERNAL}, Clauses: machineFilter(node), Reservation: inventory.Capacity(node),
			Preferred: ids[l.options.GetTenancies()[node.GetId()].GetSerial()],
		})
	}
	solution, err := resolve.Local{}.Resolve(ctx, problem)
	for i, outcome := range solution.GetOutcomes() {
		if failure := outcome.GetFailure(); failure != nil {
			l.reportUnlodged(nodes[i], failure)
			continue
		}
		binding := outcome.GetBinding()
		host := hosts[binding.GetTarget()]
		reason := binding.GetReason()
		if before := l.options.GetTenancies()[nodes[i].GetId()]; before.GetSerial() == host.GetSerial() && !before.GetNamed() {
			reason = before.GetReason()
		}
		l.tenancies[nodes[i].GetId()] = &modelv1.Tenancy{Host: host.GetName(), Serial: host.GetSerial(), Allocation: binding.GetAllocation(), Reason: reason}
	}
	return err
}

func (l *lodger) reportUnlodged(node *modelv1.Node, failure *modelv1.Diagnostic) {
	if failure.GetCode() == string(diag.UnfulfilledRequirement) {
		failure.Code, failure.Message = string(diag.UnbackedCompute), fmt.Sprintf("no enrolled host fits Compute node %q", node.GetTemplate())
		if len(l.snapshot.GetHosts()) == 0 {
			failure.Hint = howToEnrol
		}
	}
	l.diagnostics.Add(failure)
}

// machineFilter returns what a host must be like to be the machine that a node
// describes, but for its CPUs and memory. Names are respelled as hosts give them.
func machineFilter(node *modelv1.Node) (clauses []*modelv1.Value) {
	require := func(test, capability, name string, wanted *modelv1.Value) {
		has := value.Ref(&modelv1.Reference{Owner: query.Target, Capability: capability, Name: name})
		clauses = append(clauses, value.Call(test, has, value.InPlaceOf(wanted, node.GetCapabilities()[capability].GetProperties()[name])))
	}
	system := node.GetCapabilities()[inventory.OSCapability].GetProperties()
	for _, name := range []string{"type", "architecture", "distribution"} {
		if asked := system[name].GetText(); asked != "" {
			require("equal", inventory.OSCapability, name, value.Text(inventory.Architecture(GoName(asked))))
		}
	}
	if version := system["version"].GetVersion(); version.GetMinor() > 0 {
		require("equal", inventory.OSCapability, "version", inventory.Release(version.GetText()))
	} else if version != nil {
		// Any release of that major version will do.
		require("greater_or_equal", inventory.OSCapability, "version", inventory.Release(fmt.Sprint(version.GetMajor())))
		require("less_than", inventory.OSCapability, "version", inventory.Release(fmt.Sprint(version.GetMajor()+1)))
	}
	if disk := node.GetCapabilities()[inventory.HostCapability].GetProperties()["disk_size"]; disk.GetScalar() != nil {
		require("greater_or_equal", inventory.HostCapability, "disk_size", disk)
	}
	return clauses
}
