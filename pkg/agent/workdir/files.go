package workdir

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-tosca/tutti/pkg/agent/cache"
	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const parallelFetches = 8

// addFiles returns once the files are synced: after a power cut, a script that
// had lost its content would succeed and do nothing.
func addFiles(ctx context.Context, home string, files []*modelv1.File, from origin) error {
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close()
	work, err := root.OpenRoot(workDir)
	if err != nil {
		return err
	}
	defer work.Close()

	directories := map[string]bool{".": true}
	for _, file := range files {
		if !filepath.IsLocal(file.GetPath()) {
			return fmt.Errorf("the path %q leaves the working directory", file.GetPath())
		}
		for dir := filepath.Dir(file.GetPath()); !directories[dir]; dir = filepath.Dir(dir) {
			directories[dir] = true
			if err := work.MkdirAll(dir, 0o755); err != nil {
				return fmt.Errorf("cannot place %q: %w", file.GetPath(), err)
			}
		}
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelFetches)
	for _, file := range files {
		group.Go(func() error {
			if err := addFile(ctx, root, file, from); err != nil {
				return fmt.Errorf("cannot fetch %q: %w", file.GetPath(), err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for name := range directories {
		dir, err := work.Open(name)
		if err != nil {
			return err
		}
		if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
			return err
		}
	}
	return nil
}

// addFile puts a file in its place only when it is whole and verified.
func addFile(ctx context.Context, root *os.Root, file *modelv1.File, from origin) error {
	name := filepath.Join(workDir, file.GetPath())
	if _, err := root.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draftName := filepath.Join(draftsDir, rand.Text())
	draft, err := root.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, modeOf(file))
	if err != nil {
		return err
	}
	err = from.pull(ctx, file, draft)
	if err == nil {
		err = draft.Sync()
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return errors.Join(err, root.Remove(draftName))
	}
	return root.Rename(draftName, name)
}

func modeOf(file *modelv1.File) fs.FileMode {
	if file.GetExecutable() {
		return 0o755
	}
	return 0o644
}

// origin is where a deployment's files can be had.
type origin struct {
	work  string
	cache *cache.Cache
	fetch Fetch
}

// pull writes a file from the cache, or else from the orchestrator.
func (o origin) pull(ctx context.Context, file *modelv1.File, to io.Writer) error {
	cached := func(ctx context.Context, sum string, to io.Writer) error {
		return o.cache.Copy(ctx, sum, file.GetSize(), o.fetch, to)
	}
	return download(ctx, cached, file.GetDigest(), file.GetSize(), to)
}

func download(ctx context.Context, fetch Fetch, want string, limit uint64, to io.Writer) error {
	hasher := digest.NewHasher()
	if err := fetch(ctx, want, &limitedWriter{io.MultiWriter(to, hasher), limit}); err != nil {
		return err
	}
	if hasher.Digest() != want {
		return errors.New("the content does not match its digest")
	}
	return nil
}

type limitedWriter struct {
	to   io.Writer
	room uint64
}

func (w *limitedWriter) Write(data []byte) (int, error) {
	if uint64(len(data)) > w.room {
		return 0, errors.New("the content is larger than it should be")
	}
	w.room -= uint64(len(data))
	return w.to.Write(data)
}
