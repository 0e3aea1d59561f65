package inventory_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func TestAHostKeepsItsHoldersUntilTheyRelease(t *testing.T) {
	state := inventory.Restore(nil)
	put := func(cpus uint32) *inventoryv1.Change {
		return state.PutHost("alpha", &modelv1.Machine{Cpus: cpus}, map[string]string{"zone": "east"})
	}
	reserve := func(uid string, want error) {
		t.Helper()
		change, err := state.Reserve(time.Time{}, uid, uid, []*inventoryv1.Holding{
			{Serial: 1, User: "web_0", Capability: inventory.HostCapability, Allocation: map[string]*modelv1.Value{"num_cpus": value.Int(2)}},
		})
		if state.Apply(change); !errors.Is(err, want) {
			t.Fatalf("%s got %v, want %v", uid, err, want)
		}
	}
	state.Apply(put(2))
	if change := put(2); change != nil {
		t.Errorf("the same facts gave %v", change)
	}
	reserve("first", nil)
	reserve("second", inventory.ErrTaken)
	state.Apply(state.DrainHost("alpha", true))
	state.Apply(put(8))
	reserve("second", inventory.ErrTaken)
	state.Apply(state.DrainHost("alpha", false))
	reserve("second", nil)

	state.Apply(state.RemoveHost("alpha"))
	if restored := inventory.Restore(state.Snapshot()); !proto.Equal(restored.Snapshot(), state.Snapshot()) {
		t.Errorf("a snapshot was restored as %v", restored.Snapshot())
	}
	reserve("third", inventory.ErrTaken)
	state.Apply(state.Release("second"))
	if entries := state.List(); len(entries) != 1 || !slices.Equal(entries[0].GetHolders(), []string{"first"}) {
		t.Errorf("while the revoked host is held, the inventory has %v", entries)
	}
	if state.Apply(state.Release("first")); len(state.List()) > 0 {
		t.Errorf("after its last holder, the inventory has %v", state.List())
	}
}
