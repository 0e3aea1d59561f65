package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/explain"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Each archive's service.yaml is deployed to the same few hosts, once for each line
// "deploy: [COMPUTE] [NODE=HOST]..." of its comment. The deployments hold what they get.
// A line "disconnected: HOST" has that host's agent away.
func TestEnrolledHosts(t *testing.T) {
	golden.Run(t, "testdata/hosts/*.txtar", func(t *testing.T, input *txtar.Archive) string {
		t.Helper()
		state, out := enrolledHosts(), &printer{}
		for _, host := range state.Snapshot().GetHosts() {
			host.Disconnected = slices.Contains(settings(string(input.Comment), "disconnected"), host.GetName())
		}
		for i, flags := range settings(strings.ReplaceAll(string(input.Comment), "deploy:\n", "deploy: \n"), "deploy") {
			name := fmt.Sprint("d", i+1)
			fmt.Fprintln(out, strings.TrimSpace("# "+name+" "+flags))
			options := &modelv1.PlanOptions{Hosts: map[string]string{}}
			for flag := range strings.FieldsSeq(flags) {
				if node, host, ok := strings.Cut(flag, "="); ok {
					options.Hosts[node] = host
				} else {
					options.Compute = flag
				}
			}
			out.deployTo(t, state, name, input.Files, options)
		}
		out.WriteString("# in use\n")
		for _, entry := range state.List() {
			for _, u := range entry.GetUsage() {
				if len(entry.GetHolders()) > 0 && u.GetCapacity() != nil {
					fmt.Fprintf(out, "%s %s: %s of %s, by %v\n", entry.GetName(), u.GetProperty(), value.String(u.GetUsed()), value.String(u.GetCapacity()), entry.GetHolders())
				}
			}
		}
		return out.String()
	})
}

func enrolledHosts() *inventory.State {
	state := inventory.Restore(nil)
	for i, h := range []struct {
		name, distribution, version, zone string
		cpus                              uint32
	}{{"alpha", "debian", "12", "east", 2}, {"beta", "ubuntu", "24.04", "west", 4}, {"gamma", "rocky", "9.4", "west", 4}, {"resting", "debian", "12", "north", 16}} {
		state.Apply(state.PutHost(h.name, &modelv1.Machine{
			Os: "linux", Architecture: "amd64", Distribution: h.distribution, Version: h.version,
			Cpus: h.cpus, Memory: uint64(h.cpus) << 31, Disk: 50 << 30, PrivateAddress: fmt.Sprint("10.0.0.", i+1),
		}, map[string]string{"zone": h.zone, "rack": fmt.Sprint(i + 1)}))
	}
	state.Apply(state.DrainHost("resting", true))
	return state
}

func (p *printer) deployTo(t *testing.T, state *inventory.State, name string, files []txtar.File, options *modelv1.PlanOptions) {
	t.Helper()
	model, pkg, diagnostics := completetest.Complete(t, files, complete.Options{Inventory: state.Snapshot(), NewComputes: options.GetCompute() == plan.ComputeLocal})
	if p.diagnostics(diagnostics); model == nil {
		return
	}
	var err error
	if options.Tenancies, diagnostics, err = plan.Lodge(t.Context(), model, options, state.Snapshot()); err != nil {
		t.Fatal(err)
	}
	if p.diagnostics(diagnostics); diag.HasErrors(diagnostics) {
		return
	}
	planned, diagnostics := plan.Deploy(model, pkg, options)
	if p.diagnostics(diagnostics); planned == nil {
		return
	}
	p.placements(t, model, planned)
	checkAsItStands(t, model, pkg, options, planned)
	change, err := state.Reserve(time.Time{}, name, name, inventory.Taken(model, options.GetTenancies()))
	if err != nil {
		t.Fatalf("reserving what was chosen: %v", err)
	}
	state.Apply(change)
}

// placements prints where each step runs, and where each Compute node comes from.
func (p *printer) placements(t *testing.T, model *modelv1.Model, planned *modelv1.Plan) {
	t.Helper()
	for _, step := range planned.GetSteps() {
		if !plan.IsMilestone(step) {
			fmt.Fprintf(p, "%s on %s\n", step.GetId(), queueName(step.GetPlacement()))
		}
	}
	for _, node := range model.GetNodes() {
		explained, err := explain.Node(model, planned, node.GetId())
		if err != nil {
			t.Fatal(err)
		}
		for _, sentence := range explained[0].GetOrigin() {
			if !strings.HasPrefix(sentence, "It is instance") {
				fmt.Fprintf(p, "  %s: %s\n", node.GetId(), sentence)
			}
		}
		for _, capability := range []string{"host", "os"} {
			properties := node.GetCapabilities()[capability].GetProperties()
			for _, name := range slices.Sorted(maps.Keys(properties)) {
				if node.GetMadeFor() != "" {
					fmt.Fprintf(p, "  %s: %s is %s\n", node.GetId(), name, value.String(properties[name]))
				}
			}
		}
	}
}
