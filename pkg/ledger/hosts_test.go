package ledger_test

import (
	"fmt"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/ledger"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// BenchmarkHosts enrols hosts in a real store, and times choosing among them in two ways.
func BenchmarkHosts(b *testing.B) {
	for _, hosts := range []int{500, 5000} {
		b.Run(fmt.Sprint("enrol/", hosts), func(b *testing.B) {
			for b.Loop() {
				l := ledger.New(open(b))
				for i := range hosts {
					check(b, l.Commit(b.Context(), project, func(s *inventory.State) (*inventoryv1.Change, error) { return putHost(s, i), nil }))
				}
			}
		})
		state := inventory.Restore(nil)
		for i := range hosts {
			state.Apply(putHost(state, i))
		}
		b.Run(fmt.Sprint("dangling/", hosts), func(b *testing.B) {
			choose(b, state, `{type: SoftwareComponent, requirements: [host: {node_filter: {properties: [labels.rack: r7, num_cpus: {greater_or_equal: 2}]}}]}`)
		})
		b.Run(fmt.Sprint("compute/", hosts), func(b *testing.B) {
			choose(b, state, `{type: Compute, capabilities: {host: {properties: {num_cpus: 2}}, os: {properties: {distribution: debian}}}}`)
		})
	}
}

func putHost(s *inventory.State, i int) *inventoryv1.Change {
	address := fmt.Sprintf("10.0.%d.%d", i/250, i%250)
	return s.PutHost(fmt.Sprint("host-", i), &modelv1.Machine{
		Os: "linux", Architecture: "amd64", Distribution: "debian", Version: "12", Cpus: 8, Memory: 32 << 30, Disk: 1 << 40, PrivateAddress: address, PublicAddress: address,
	}, map[string]string{"rack": fmt.Sprint("r", i%40)})
}

func choose(b *testing.B, state *inventory.State, node string) {
	b.Helper()
	files := []txtar.File{{Name: "service.yaml", Data: []byte("tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template: {node_templates: {app: " + node + "}}")}}
	for b.Loop() {
		snapshot := state.Snapshot()
		model, _, _ := completetest.Complete(b, files, complete.Options{Inventory: snapshot})
		tenancies, _, err := plan.Lodge(b.Context(), model, &modelv1.PlanOptions{Compute: plan.ComputeInventory}, snapshot)
		if check(b, err); len(inventory.Taken(model, tenancies)) == 0 {
			b.Fatal("no host was chosen")
		}
	}
	b.ReportMetric(float64(proto.Size(state.Snapshot())), "snapshot-bytes")
}
