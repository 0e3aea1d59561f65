// Package workdir keeps each deployment's own copy of its package on a host.
//
// A deployment's directory is named by its uid, and holds:
//
//	work/       the working directory of its scripts
//	manifests/  an empty file for each manifest that work/ has been filled from
//	drafts/     files on their way in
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
	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	workDir      = "work"
	manifestsDir = "manifests"
	draftsDir    = "drafts"
	tasksDir     = "tasks"
	holdingsDir  = "holdings"

	maxManifestSize = 64 << 20
)

// Fetch streams the content that has a digest.
type Fetch = cache.Fetch

// Adapt makes a file in a working directory fit for use. It may be called for the
// same file again.
type Adapt func(directory, name string) error

// Store holds the directories of all deployments. It is safe for concurrent use.
type Store struct {
	path  string
	adapt Adapt
	cache *cache.Cache

	// placements is a folder with a record of each path to which an artifact was copied.
	placements string
	placing    sync.Mutex

	mu    sync.Mutex
	turns map[string]chan struct{} // by uid; full while a directory is being filled
}

// New returns the store within an absolute path. Its folders are made on first need.
func New(path string, cacheSize uint64, adapt Adapt) *Store {
	return &Store{
		path: filepath.Join(path, "deployments"), placements: filepath.Join(path, "placements"),
		cache: cache.Open(filepath.Join(path, "cache"), cacheSize), adapt: adapt, turns: map[string]chan struct{}{},
	}
}

func (s *Store) home(uid string) string { return filepath.Join(s.path, address.Token(uid)) }

// Record returns the path at which a runner may keep a task's files.
func (s *Store) Record(task address.Task) string {
	return filepath.Join(s.home(task.UID), tasksDir, task.String())
}

// Fill returns a deployment's working directory. The first time that it meets a
// manifest, it adds the files that are not there. It never replaces one, as
// scripts may have changed them.
func (s *Store) Fill(ctx context.Context, uid, manifest string, fetch Fetch) (string, error) {
	sum, ok := digest.Hex(manifest)
	if !ok {
		return "", fmt.Errorf("the manifest's digest %q is malformed", manifest)
	}
	home := s.home(uid)
	work, marker := filepath.Join(home, workDir), filepath.Join(home, manifestsDir, sum)
	if exists(marker) {
		return work, nil
	}
	turn := s.turn(uid)
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if exists(marker) {
		return work, nil
	}

	files, err := readManifest(ctx, manifest, fetch)
	if err != nil {
		return "", err
	}
	if err := layOut(home); err != nil {
		return "", err
	}
	if err := addFiles(ctx, home, files, origin{work, s.cache, fetch}); err != nil {
		return "", err
	}
	for _, file := range files {
		if err := s.adapt(work, file.GetPath()); err != nil {
			return "", err
		}
	}
	return work, os.WriteFile(marker, nil, 0o600)
}

// Paths returns the paths of a manifest's files.
func Paths(ctx context.Context, manifest string, fetch Fetch) ([]string, error) {
	files, err := readManifest(ctx, manifest, fetch)
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.GetPath()
	}
	return paths, err
}

func readManifest(ctx context.Context, manifest string, fetch Fetch) ([]*modelv1.File, error) {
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

func (s *Store) turn(uid string) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turns[uid] == nil {
		s.turns[uid] = make(chan struct{}, 1)
	}
	return s.turns[uid]
}

func layOut(home string) error {
	return errors.Join(
		os.RemoveAll(filepath.Join(home, draftsDir)),
		os.MkdirAll(filepath.Join(home, draftsDir), 0o700),
		os.MkdirAll(filepath.Join(home, manifestsDir), 0o700),
		os.MkdirAll(filepath.Join(home, tasksDir), 0o700),
		os.MkdirAll(filepath.Join(home, workDir), 0o755),
	)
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
	delete(s.turns, uid)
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
