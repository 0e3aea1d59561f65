package retention_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	backupv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/ledger"
	"github.com/tutti-tosca/tutti/pkg/retention"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/store/storetest"
)

const day = 24 * time.Hour

type world struct {
	*store.Store
	t      *testing.T
	server *store.Embedded
}

func newWorld(t *testing.T) world {
	t.Helper()
	w := world{t: t}
	w.Store, w.server = storetest.Open(t)
	return w
}

func (w world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w world) tryCollect(ctx context.Context, later time.Duration) error {
	return retention.New(w.Store, retention.Policy{Runs: 2}).Collect(ctx, time.Now().Add(later))
}

// collect makes a pass at each of the times from now.
func (w world) collect(times ...time.Duration) {
	w.t.Helper()
	for _, later := range times {
		w.check(w.tryCollect(w.t.Context(), later))
	}
}

func (w world) put(content string) string {
	w.t.Helper()
	sum := digest.Of([]byte(content))
	w.check(w.PutBlob(w.t.Context(), sum, strings.NewReader(content)))
	return sum
}

// holds reads the blob, as asking for it would spare it.
func (w world) holds(sum string) bool {
	w.t.Helper()
	hasher := digest.NewHasher()
	err := w.CopyBlob(w.t.Context(), sum, hasher)
	if !errors.Is(err, fault.ErrNotFound) {
		w.check(err)
	}
	return hasher.Digest() == sum
}

func (w world) blobBytes() uint64 {
	w.t.Helper()
	js, err := jetstream.New(w.server.Conn())
	w.check(err)
	stream, err := js.Stream(w.t.Context(), "TUTTI_BLOBS")
	w.check(err)
	return stream.CachedInfo().State.Bytes
}

// run appends the records of a run, and returns the digest of its plan.
func (w world) run(name, uid string, run uint32, workflow modelv1.Workflow, age time.Duration) string {
	w.t.Helper()
	plan := w.put(fmt.Sprint("the plan of ", name, uid, run))
	log := w.Log(address.Deployment{Project: "default", Name: name})
	_, err := log.Latest(w.t.Context())
	w.check(err)
	summary := &modelv1.Summary{Uid: uid, Run: run, Workflow: workflow, State: modelv1.RunState_RUN_STATE_SUCCEEDED}
	for _, snapshot := range []*enginev1.Snapshot{{Plan: plan}, nil, {Plan: plan}} {
		w.check(log.Append(w.t.Context(), store.Entry{Time: time.Now().Add(-age), Body: &storev1.Body{Snapshot: snapshot}}, summary))
	}
	return plan
}

func TestHistory(t *testing.T) {
	const deploy, undeploy, old = modelv1.Workflow_WORKFLOW_DEPLOY, modelv1.Workflow_WORKFLOW_UNDEPLOY, 40 * day
	w := newWorld(t)
	plans := []struct {
		what, sum string
		kept      bool
	}{
		{"the only run of an idle deployment", w.run("idle", "a", 1, deploy, 10*old), true},
		{"the deploy of a deployment removed long ago", w.run("gone", "b", 1, deploy, old), false},
		{"its teardown", w.run("gone", "b", 2, undeploy, old), false},
		{"the old deploy of a deployment removed lately", w.run("lately", "c", 1, deploy, old), false},
		{"its teardown", w.run("lately", "c", 2, undeploy, day), true},
		{"an earlier bearer of a name", w.run("busy", "d", 9, undeploy, old), false},
		{"an old run", w.run("busy", "e", 1, deploy, old), false},
		{"the last run but one", w.run("busy", "e", 2, deploy, old), true},
		{"the last run", w.run("busy", "e", 3, deploy, old), true},
		{"the first of three recent runs", w.run("young", "f", 1, deploy, day), true},
		{"the second", w.run("young", "f", 2, deploy, day), true},
		{"the third", w.run("young", "f", 3, deploy, day), true},
	}
	w.collect(0, 2*day)
	for _, plan := range plans {
		if got := w.holds(plan.sum); got != plan.kept {
			t.Errorf("the plan of %s is kept: %v", plan.what, got)
		}
	}
	names, err := w.Deployments(t.Context())
	w.check(err)
	if len(names) != 4 || slices.Contains(names, address.Deployment{Project: "default", Name: "gone"}) {
		t.Errorf("the logs are %v", names)
	}
}

func TestReplicaThatLayIdleCatchesUpWithATrimmedInventory(t *testing.T) {
	w := newWorld(t)
	idle, busy := ledger.New(w.Store), ledger.New(w.Store)
	reserve := func(l *ledger.Ledger, i int) {
		w.check(l.Reserve(t.Context(), address.Deployment{Project: "default", Name: fmt.Sprint("n", i)}, fmt.Sprint("u", i), nil))
	}
	reserve(idle, 0)
	for i := range 99 {
		reserve(busy, i+1)
	}
	w.collect(40 * day)
	if _, err := w.InventoryLog("default").Next(t.Context()); !errors.Is(err, store.ErrGap) {
		t.Errorf("the log was not trimmed: reading from its start gave %v", err)
	}
	var snapshot *inventoryv1.Inventory
	w.check(idle.Read(t.Context(), "default", func(s *inventory.State) { snapshot = s.Snapshot() }))
	if got := len(snapshot.GetHolders()); got != 100 {
		t.Errorf("the inventory has %d holders, want 100", got)
	}
}

func TestBlobsThatAreReferredToStay(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	large := strings.Repeat("x", 512<<10-10)
	file, program, garbage := w.put("a file"), w.put("a program"), w.put("garbage's file")
	pkg := w.put(large + file) // The digest lies across two parts.
	w.check(w.ChangeCatalog(ctx, "other", func(c *catalogv1.Catalog) error {
		c.Entries = []*catalogv1.Entry{{Package: pkg}}
		return nil
	}))
	w.check(store.TableOf[*modelv1.Summary](w.Store, "later").Change(ctx, "p", "row", func(*modelv1.Summary) (*modelv1.Summary, error) {
		return &modelv1.Summary{Uid: program}, nil
	}))
	before := w.blobBytes()
	unused := w.put(large + large + garbage)

	w.collect(0, 2*time.Hour)
	if !w.holds(unused) {
		t.Error("a blob went before its time")
	}
	w.collect(2 * day)
	if !w.holds(pkg) || !w.holds(file) || !w.holds(program) {
		t.Error("a blob that is in use has gone")
	}
	if w.holds(unused) || w.holds(garbage) || w.blobBytes() >= before {
		t.Errorf("unused blobs remain: %d bytes, and %d without the largest", w.blobBytes(), before)
	}
}

// Whoever comes first, a deploy that was told of a blob, or has stored it, can read it.
func TestDeploysRaceWithTheDeletionOfTheirBlobs(t *testing.T) {
	w := newWorld(t)
	contents := map[string][]byte{}
	// They have no parts, since to a pass that is two days ahead any upload looks abandoned.
	for i := range 60 {
		content := fmt.Sprint(i)
		contents[w.put(content)] = []byte(content)
	}
	w.collect(0)
	var racers sync.WaitGroup
	for range 2 {
		racers.Go(func() {
			if err := w.tryCollect(t.Context(), 2*day); err != nil {
				t.Error(err)
			}
		})
	}
	for sum, content := range contents {
		stored, err := w.HasBlob(t.Context(), sum)
		if !stored && err == nil {
			err = w.PutBlob(t.Context(), sum, bytes.NewReader(content))
		}
		w.check(err)
	}
	racers.Wait()
	for sum := range contents {
		if !w.holds(sum) {
			t.Errorf("the blob %s was deleted under a deploy", sum)
		}
	}
}

func TestAbandonedUploadGoesAndOneUnderWayStays(t *testing.T) {
	w := newWorld(t)
	empty := w.blobBytes()
	content, sender := io.Pipe()
	var upload sync.WaitGroup
	upload.Go(func() { _ = w.PutBlob(t.Context(), digest.Of(nil), content) })
	defer upload.Wait()
	defer sender.Close()
	_, err := sender.Write(make([]byte, 1<<20+1))
	w.check(err)

	if w.collect(0); w.blobBytes() == empty {
		t.Error("an upload under way lost its parts")
	}
	if w.collect(2 * day); w.blobBytes() != empty {
		t.Error("an abandoned upload is still there")
	}
}

func TestNothingIsDeletedDuringABackup(t *testing.T) {
	w := newWorld(t)
	unused := w.put("unused")
	w.collect(0)
	attempt := sync.OnceValue(func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		return w.tryCollect(ctx, 2*day)
	})
	w.check(w.Dump(t.Context(), func(*backupv1.Frame) error {
		if err := attempt(); !errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("the collector did not wait: %w", err)
		}
		return nil
	}))
	if !w.holds(unused) {
		t.Error("a blob was deleted during the backup")
	}
	if w.collect(2 * day); w.holds(unused) {
		t.Error("the blob was not deleted after the backup")
	}
}
