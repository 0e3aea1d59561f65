package checkout

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const parallelFetches = 8

type writeFile = func(context.Context, *modelv1.File, io.Writer) error

// mover changes the files at some paths.
type mover struct {
	*Checkout
	root   *os.Root
	target layout
	paths  []string
	// drafts has the new file for each path, or nothing if it is to have none.
	drafts []string
}

// move gives the directory a layout, which becomes the newest unless it is earlier.
// Nothing is touched until every file is at hand. It returns once all is synced:
// after a power cut, a script that had lost its content would succeed and do nothing.
func (c *Checkout) move(ctx context.Context, target layout, earlier bool, write writeFile) error {
	if err := c.layOut(); err != nil {
		return err
	}
	root, err := os.OpenRoot(c.home)
	if err != nil {
		return err
	}
	defer root.Close()
	m := &mover{Checkout: c, root: root, target: target, paths: differences(c.record.present(), target)}
	if len(m.paths) > 0 {
		if err := m.run(ctx, write); err != nil {
			return err
		}
	}
	if earlier {
		return c.save(root, &record{Newest: c.record.Newest, Away: &target})
	}
	if err := c.save(root, &record{Newest: target}); err != nil {
		return err
	}
	return root.RemoveAll(asideDir)
}

func (c *Checkout) layOut() error {
	return errors.Join(
		os.RemoveAll(filepath.Join(c.home, draftsDir)),
		os.MkdirAll(filepath.Join(c.home, draftsDir), 0o700),
		os.MkdirAll(filepath.Join(c.home, asideDir), 0o700),
		os.MkdirAll(c.Directory(), 0o755),
	)
}

func (m *mover) run(ctx context.Context, write writeFile) error {
	if err := m.draftAll(ctx, write); err != nil {
		return err
	}
	if err := m.putAside(); err != nil {
		return err
	}
	moving := m.record.present().moving(m.paths)
	if err := m.save(m.root, &record{Newest: m.record.Newest, Away: &moving}); err != nil {
		return err
	}
	return m.replaceAll()
}

func (m *mover) draftAll(ctx context.Context, write writeFile) error {
	m.drafts = make([]string, len(m.paths))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelFetches)
	for i, path := range m.paths {
		group.Go(func() (err error) {
			if m.drafts[i], err = m.draft(ctx, path, write); err != nil && !errors.Is(err, ErrLeftOut) {
				return fmt.Errorf("cannot fetch %q: %w", path, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (m *mover) draft(ctx context.Context, path string, write writeFile) (string, error) {
	switch want := m.target.Files[path].content; want {
	case m.record.Newest.Files[path].content:
		// It comes back as it was, with whatever scripts had done to it.
		if _, err := m.root.Lstat(asideName(path)); errors.Is(err, fs.ErrNotExist) {
			return "", nil
		}
		name := draftName()
		return name, m.link(asideName(path), name)
	case content{}:
		return "", nil
	default:
		mode := fs.FileMode(0o644)
		if want.Executable {
			mode = 0o755
		}
		file := &modelv1.File{Path: path, Digest: want.Digest, Size: want.Size, Executable: want.Executable}
		return writeDraft(m.root, mode, func(to io.Writer) error { return write(ctx, file, to) })
	}
}

// putAside keeps what the paths have under the newest layout.
func (m *mover) putAside() error {
	present, changed := m.record.present(), false
	for _, path := range m.paths {
		if present.Files[path].content != m.record.Newest.Files[path].content {
			continue
		}
		changed = m.root.Remove(asideName(path)) == nil || changed
		name := filepath.Join(workDir, path)
		if info, err := m.root.Lstat(name); err != nil || info.IsDir() {
			continue
		}
		if err := m.link(name, asideName(path)); err != nil {
			return fmt.Errorf("cannot keep %q: %w", path, err)
		}
		changed = true
	}
	if !changed {
		return nil
	}
	return syncFolder(m.root, asideDir)
}

// link gives a file a second name. One that a script has given to another user
// may not be linked, and is renamed.
func (m *mover) link(from, to string) error {
	if err := m.root.Link(from, to); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return m.root.Rename(from, to)
}

// replaceAll removes first, as a file may give way to a folder, or a folder to a file.
func (m *mover) replaceAll() error {
	work, err := m.root.OpenRoot(workDir)
	if err != nil {
		return err
	}
	defer work.Close()
	folders := map[string]bool{".": true}
	for i, path := range m.paths {
		for folder := filepath.Dir(path); !folders[folder]; folder = filepath.Dir(folder) {
			folders[folder] = true
		}
		if m.drafts[i] != "" {
			continue
		}
		if err := remove(work, path); err != nil {
			return fmt.Errorf("cannot remove %q: %w", path, err)
		}
	}
	for i, path := range m.paths {
		if m.drafts[i] == "" {
			continue
		}
		if err := m.replace(work, path, m.drafts[i]); err != nil {
			return fmt.Errorf("cannot place %q: %w", path, err)
		}
	}
	for folder := range folders {
		if info, err := work.Stat(folder); err != nil || !info.IsDir() {
			continue
		}
		if err := syncFolder(work, folder); err != nil {
			return err
		}
	}
	return nil
}

func (m *mover) replace(work *os.Root, path, draft string) error {
	if err := work.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if info, err := work.Lstat(path); err == nil && info.IsDir() && work.Remove(path) != nil {
		return errors.New("a folder of that name holds files that scripts made")
	}
	if err := m.root.Rename(draft, filepath.Join(workDir, path)); err != nil {
		return err
	}
	if m.target.Files[path].content == m.record.Newest.Files[path].content {
		return nil
	}
	return m.adapt(m.Directory(), path)
}

// remove removes a file, and the folders that this leaves empty.
func remove(work *os.Root, path string) error {
	if info, err := work.Lstat(path); err == nil && !info.IsDir() {
		if err := work.Remove(path); err != nil {
			return err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil // A script has put something of its own in the way.
	}
	for folder := filepath.Dir(path); folder != "."; folder = filepath.Dir(folder) {
		if info, err := work.Lstat(folder); err == nil && (!info.IsDir() || work.Remove(folder) != nil) {
			break
		}
	}
	return nil //nolint:nilerr // A folder that cannot go is not empty.
}

func asideName(path string) string {
	return filepath.Join(asideDir, fmt.Sprintf("%x", sha256.Sum256([]byte(path))))
}

func draftName() string { return filepath.Join(draftsDir, rand.Text()) }

// writeDraft returns the name of a new file that is whole and synced.
func writeDraft(home *os.Root, mode fs.FileMode, write func(io.Writer) error) (string, error) {
	name := draftName()
	draft, err := home.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	if err = write(draft); err == nil {
		err = draft.Sync()
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return "", errors.Join(err, home.Remove(name))
	}
	return name, nil
}

func syncFolder(root *os.Root, name string) error {
	folder, err := root.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
