package checkout_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/pkg/checkout"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// files maps paths to contents.
type files map[string]string

// request uses a file's content as its digest.
func request(queue string, revision uint32, wanted files) checkout.Request {
	return checkout.Request{
		Queue: queue, Revision: revision, Manifest: fmt.Sprint(wanted),
		Files: func(context.Context) (list []*modelv1.File, _ error) {
			for path, text := range wanted {
				list = append(list, &modelv1.File{Path: path, Digest: text})
			}
			return list, nil
		},
		Write: func(_ context.Context, file *modelv1.File, to io.Writer) error {
			_, err := io.WriteString(to, wanted[file.GetPath()])
			return err
		},
	}
}

type rig struct {
	*checkout.Checkout
	t    *testing.T
	home string
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{t: t, home: t.TempDir()}
	r.restart()
	return r
}

func (r *rig) restart() { r.Checkout = checkout.New(r.home, func(string, string) error { return nil }) }

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// run has a task enter, see what is wanted, and leave.
func (r *rig) run(request checkout.Request, want files) {
	r.t.Helper()
	r.must(r.Enter(r.t.Context(), "task", request))
	r.holds(want)
	r.must(r.Leave("task"))
}

func (r *rig) write(path, text string) {
	r.t.Helper()
	r.must(os.WriteFile(filepath.Join(r.Directory(), path), []byte(text), 0o600))
}

func (r *rig) holds(want files) {
	r.t.Helper()
	got, work := files{}, os.DirFS(r.Directory())
	r.must(fs.WalkDir(work, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(work, path)
		got[path] = string(text)
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Errorf("the directory (-want +got):\n%s", diff)
	}
}

func TestOnlyWhatDiffersIsTouched(t *testing.T) {
	r := newRig(t)
	first := files{"same": "1", "differs": "1", "old/file": "1", "file": "1", "folder/x": "1", "deleted": "1"}
	second := files{"same": "1", "differs": "2", "new": "2", "file/x": "2", "folder": "2", "deleted": "1"}
	r.run(request("host", 1, first), first)
	r.write("same", "edited")
	r.write("differs", "edited")
	r.write("old/made", "made")
	r.must(os.Remove(filepath.Join(r.Directory(), "deleted")))
	open, err := os.Open(filepath.Join(r.Directory(), "differs"))
	r.must(err)
	defer open.Close()

	r.run(request("host", 2, second), files{"same": "edited", "differs": "2", "new": "2", "file/x": "2", "folder": "2", "old/made": "made"})
	if text, _ := io.ReadAll(open); string(text) != "edited" {
		t.Errorf("a file that was open changed to %q", text)
	}

	r.write("differs", "edited again")
	r.write("old/file", "made too")
	r.run(request("host", 1, first), files{"same": "edited", "differs": "1", "old/file": "1", "file": "1", "folder/x": "1", "old/made": "made"})
	r.holds(files{"same": "edited", "differs": "edited again", "new": "2", "file/x": "2", "folder": "2", "old/made": "made", "old/file": "made too"})
}

func TestQueuesOfOneRevisionShareTheDirectory(t *testing.T) {
	r := newRig(t)
	r.must(r.Enter(t.Context(), "other", request("host", 1, files{"all": "1", "gone": "1", "host": "1"})))
	r.run(request("pool", 1, files{"all": "1", "gone": "1", "pool": "1"}), files{"all": "1", "gone": "1", "host": "1", "pool": "1"})
	r.must(r.Leave("other"))
	r.run(request("pool", 2, files{"all": "2", "new": "2", "pool": "1"}), files{"all": "2", "new": "2", "host": "1", "pool": "1"})
	r.run(request("host", 1, files{"all": "1", "gone": "1", "host": "1"}), files{"all": "1", "gone": "1", "host": "1", "pool": "1"})
	r.run(request("host", 2, files{"all": "2", "new": "2"}), files{"all": "2", "new": "2", "pool": "1"})
}

func TestTasksThatNeedOtherFilesTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.must(r.Enter(t.Context(), "first", request("pool", 1, files{"a": "1"})))
		r.run(request("pool", 2, files{"a": "1"}), files{"a": "1"})
		r.restart()
		r.Stay("first")

		entered := make(chan error, 1)
		go func() { entered <- r.Enter(t.Context(), "second", request("pool", 3, files{"a": "3"})) }()
		if synctest.Wait(); len(entered) > 0 {
			t.Fatal("the second task did not wait")
		}
		r.holds(files{"a": "1"})
		r.must(r.Leave("first"))
		r.must(<-entered)
		r.holds(files{"a": "3"})
	})
}

func TestAFailedFetchChangesNothing(t *testing.T) {
	r := newRig(t)
	r.run(request("host", 1, files{"a": "1", "b": "1"}), files{"a": "1", "b": "1"})
	broken := request("host", 2, files{"a": "2"})
	broken.Write = func(context.Context, *modelv1.File, io.Writer) error { return io.ErrUnexpectedEOF }
	if err := r.Enter(t.Context(), "task", broken); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
	r.holds(files{"a": "1", "b": "1"})
}

func TestACrashBetweenAnyTwoFiles(t *testing.T) {
	revisions := map[uint32]files{1: {"a": "1", "b": "1", "c": "1"}, 2: {"a": "2", "b": "2", "d": "2"}, 3: {"a": "3", "b": "3", "e": "3"}}
	for _, crashing := range []uint32{1, 3} {
		for _, at := range []string{"a", "b"} {
			for next, want := range revisions {
				r := newRig(t)
				r.run(request("host", 2, revisions[2]), revisions[2])
				doomed := checkout.New(r.home, func(_, name string) error { return map[string]error{at: io.ErrClosedPipe}[name] })
				if err := doomed.Enter(t.Context(), "task", request("host", crashing, revisions[crashing])); !errors.Is(err, io.ErrClosedPipe) {
					t.Fatalf("got %v", err)
				}
				r.restart()
				r.run(request("host", next, want), want)
				r.holds(revisions[max(next, 2)])
			}
		}
	}
}

func TestARestartedAgentReturnsToTheNewest(t *testing.T) {
	r := newRig(t)
	r.run(request("host", 2, files{"a": "2"}), files{"a": "2"})
	r.must(r.Enter(t.Context(), "task", request("host", 1, files{"a": "1"})))
	r.restart()
	r.must(r.Leave("task"))
	r.holds(files{"a": "2"})
}
