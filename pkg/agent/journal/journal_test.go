package journal

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	journalv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/journal/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *Journal {
	t.Helper()
	key, err := seal.LoadOrCreate(path + ".key")
	must(t, err)
	j, err := Open(path, key)
	must(t, err)
	t.Cleanup(j.Close)
	return j
}

func task(uid string, step uint32) *modelv1.TaskId {
	return &modelv1.TaskId{Uid: uid, Run: 1, Ticket: step, Attempt: 1}
}

// twoStarts returns a journal's path, id and content, and where its last record starts.
func twoStarts(t *testing.T) (path, id string, data []byte, last int) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "journal")
	j := open(t, path)
	must(t, j.Put(&journalv1.Entry{Id: task("a", 1)}))
	last = int(j.file.size)
	must(t, j.Put(&journalv1.Entry{Id: task("a", 2)}))
	data, err := os.ReadFile(path)
	must(t, err)
	return path, j.ID(), data, last
}

func TestAWriteThatWasCutShortIsDropped(t *testing.T) {
	path, id, data, last := twoStarts(t)
	for _, size := range []int{last + 1, last + prefixSize, len(data) - 1} {
		must(t, os.WriteFile(path, data[:size], 0o600))
		must(t, open(t, path).MarkReported(task("a", 3)))
		if j := open(t, path); j.ID() != id || len(j.Pending()) != 1 || !j.Reported(task("a", 3)) {
			t.Errorf("cut at %d: id %s, want %s; pending %v", size, j.ID(), id, j.Pending())
		}
	}
}

func TestDamageChangesTheID(t *testing.T) {
	path, id, data, last := twoStarts(t)
	for _, at := range []int{last + 2, last + prefixSize + 5, len(data) - 1} {
		data[at] ^= 1
		must(t, os.WriteFile(path, data, 0o600))
		data[at] ^= 1
		if j := open(t, path); j.ID() == id || len(j.Pending()) != 1 {
			t.Errorf("damage at %d: id %s, was %s; pending %v", at, j.ID(), id, j.Pending())
		}
	}
}

func TestAnotherKeyIsRefused(t *testing.T) {
	path, _, _, _ := twoStarts(t)
	key, err := seal.LoadOrCreate(path + ".other")
	must(t, err)
	if _, err := Open(path, key); !errors.Is(err, seal.ErrWrongKey) {
		t.Errorf("got %v", err)
	}
}

func TestTombstonesAreSmallAndLastUntilForgotten(t *testing.T) {
	const tasks = 5 * slack
	path, id, _, _ := twoStarts(t)
	j := open(t, path)
	for step := range uint32(tasks) {
		must(t, j.MarkReported(task("b", step)))
	}
	if j = open(t, path); j.file.records > 2*slack {
		t.Errorf("%d records", j.file.records)
	}
	for step := range uint32(tasks + 1) {
		if got := j.Reported(task("b", step)); got != (step < tasks) {
			t.Fatalf("step %d: reported is %v", step, got)
		}
	}
	must(t, j.Forget("b"))
	if j = open(t, path); j.ID() != id || j.Reported(task("b", 0)) || len(j.Deployments()) != 1 || len(j.Pending()) != 2 {
		t.Errorf("id %s, was %s; deployments %v; pending %v", j.ID(), id, j.Deployments(), j.Pending())
	}
}
