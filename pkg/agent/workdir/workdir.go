// Package workdir keeps each deployment's own copy of its package on a host.
//
// A deployment's directory is named by its uid. It is the home of a checkout, which
// has the working directory of its scripts, and also holds:
//
//	tasks/      what runners keep of the tasks that are not yet reported
//	holdings/   for each node or task, the paths to which artifacts were copied for it
package workdir

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/agent/cache"
	"github.com/tutti-tosca/tutti/pkg/checkout"
	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	tasksDir    = "tasks"
	holdingsDir = "holdings"

	maxManifestSize = 64 << 20
)

// Fetch streams the content that has a digest.
type Fetch = cache.Fetch

// Store holds the directories of all deployments. It is safe for concurrent use.
type Store struct {
	path  string
	adapt checkout.Adapt
	cache *cache.Cache

	// placements is a folder with a record of each path to which an artifact was copied.
	placements string
	placing    sync.Mutex

	mu        sync.Mutex
	checkouts map[string]*checkout.Checkout // by uid
}

// New returns the store within an absolute path. Its folders are made on first need.
func New(path string, cacheSize uint64, adapt checkout.Adapt) *Store {
	return &Store{
		path: filepath.Join(path, "deployments"), placements: filepath.Join(path, "placements"),
		cache: cache.Open(filepath.Join(path, "cache"), cacheSize), adapt: adapt, checkouts: map[string]*checkout.Checkout{},
	}
}

func (s *Store) home(uid string) string { return filepath.Join(s.path, address.Token(uid)) }

// Record returns the path at which a runner may keep a task's files.
func (s *Store) Record(task address.Task) string {
	return filepath.Join(s.home(task.UID), tasksDir, task.String())
}

// Enter returns a task's working directory, which has the files of its manifest
// until Leave. It waits for the deployment's tasks that need other files.
func (s *Store) Enter(ctx context.Context, task *modelv1.Task, fetch Fetch) (string, error) {
	if _, ok := digest.Hex(task.GetManifest()); !ok {
		return "", fmt.Errorf("the manifest's digest %q is malformed", task.GetManifest())
	}
	id := address.TaskOf(task.GetId())
	from := s.origin(id.UID, fetch)
	if err := os.MkdirAll(filepath.Join(s.home(id.UID), tasksDir), 0o700); err != nil {
		return "", err
	}
	return from.work, s.checkout(id.UID).Enter(ctx, id.String(), checkout.Request{
		Queue: address.QueueOf(task.GetQueue()).String(), Revision: task.GetRevision(), Manifest: task.GetManifest(),
		Files: func(ctx context.Context) ([]*modelv1.File, error) { return Files(ctx, task.GetManifest(), fetch) },
		Write: from.pull,
	})
}

// Stay is Enter for a task that an earlier agent started.
func (s *Store) Stay(task address.Task) { s.checkout(task.UID).Stay(task.String()) }

// Leave follows every task, however far it got. It removes the copies that were only for that task.
func (s *Store) Leave(task address.Task) error {
	_, err := s.release(taskHolder(task))
	return errors.Join(err, s.checkout(task.UID).Leave(task.String()))
}

func (s *Store) origin(uid string, fetch Fetch) origin {
	return origin{s.checkout(uid).Directory(), s.cache, fetch}
}

// Files returns a manifest's files.
func Files(ctx context.Context, manifest string, fetch Fetch) ([]*modelv1.File, error) {
	var encoded bytes.Buffer
	if err := download(ctx, fetch, manifest, maxManifestSize, &encoded); err != nil {
		return nil, fmt.Errorf("cannot fetch the list of files: %w", err)
	}
	var list modelv1.Manifest
	if err := proto.Unmarshal(encoded.Bytes(), &list); err != nil {
		return nil, fmt.Errorf("cannot read the list of files: %w", err)
	}
	return list.GetFiles(), nil
}

func (s *Store) checkout(uid string) *checkout.Checkout {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.checkouts[uid] == nil {
		s.checkouts[uid] = checkout.New(s.home(uid), s.adapt)
	}
	return s.checkouts[uid]
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Remove deletes all that is kept of a deployment that has no task running.
func (s *Store) Remove(uid string) error {
	if err := s.releaseAll(uid); err != nil {
		return err
	}
	s.mu.Lock()
	delete(s.checkouts, uid)
	s.mu.Unlock()
	home := s.home(uid)
	if err := os.RemoveAll(home); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	// A script has left read-only directories, as Go's module cache does.
	_ = filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(home)
}
