package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/ledger"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/store/storetest"
)

const project = address.DefaultProject

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB) *store.Store {
	tb.Helper()
	s, _ := storetest.Open(tb)
	return s
}

func TestANewReplicaStartsFromASnapshot(t *testing.T) {
	const holders = 70
	s := open(t)
	writers := []*ledger.Ledger{ledger.New(s), ledger.New(s)}
	for i := range holders {
		uid := fmt.Sprint("uid", i)
		check(t, writers[i%2].Reserve(t.Context(), address.Deployment{Project: project, Name: uid}, uid, nil))
	}
	latest, err := s.InventoryLog(project).Latest(t.Context())
	if check(t, err); len(latest.GetInventory().GetHolders()) == 0 {
		t.Error("the log has no snapshot")
	}
	want, err := writers[0].Snapshot(t.Context(), project, "")
	check(t, err)
	got, err := ledger.New(s).Snapshot(t.Context(), project, "")
	if check(t, err); len(got.GetHolders()) != holders || !proto.Equal(got, want) {
		t.Errorf("a new replica has %v, want %v", got, want)
	}
}

func TestOnlyOldReservationsWithoutADeploymentAreReclaimed(t *testing.T) {
	s := open(t)
	l, shop := ledger.New(s), address.Deployment{Project: project, Name: "shop"}
	check(t, l.Reserve(t.Context(), shop, "begun", nil))
	check(t, l.Reserve(t.Context(), shop, "crashed", nil))
	reserved := time.Now()
	check(t, s.Log(shop).Append(t.Context(), store.Entry{Body: &storev1.Body{}}, &modelv1.Summary{Uid: "begun"}))
	for _, step := range []struct {
		after time.Duration
		left  int
	}{{0, 2}, {2 * inventory.Grace, 1}} {
		check(t, l.Reclaim(t.Context(), project, reserved.Add(step.after)))
		snapshot, err := l.Snapshot(t.Context(), project, "")
		if check(t, err); len(snapshot.GetHolders()) != step.left || snapshot.GetHolders()[0].GetUid() != "begun" {
			t.Errorf("after %v the holders are %v", step.after, snapshot.GetHolders())
		}
	}
}
