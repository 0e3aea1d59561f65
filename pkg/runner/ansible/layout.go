package ansible

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/runner"
)

// layOut returns a path of the playbook that has its dependencies and its node's
// artifacts beside it. Other playbooks share its folder, so what must be added
// goes into a mirror of the working directory, made of links.
func layOut(job runner.Job, mirror string) (string, error) {
	file := job.Task.GetFile()
	if !filepath.IsLocal(file) {
		return "", fmt.Errorf("the playbook %q is outside the working directory", file)
	}
	neighbours := missingNeighbours(job)
	if len(neighbours) == 0 {
		return filepath.Join(job.Directory, file), nil
	}
	folder := filepath.Join(mirror, filepath.Dir(file))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	for name, path := range neighbours {
		if err := os.Symlink(path, filepath.Join(folder, name)); err != nil {
			return "", err
		}
	}
	level := ""
	for name := range strings.SplitSeq(filepath.Clean(file), "/") {
		if err := linkEntries(filepath.Join(job.Directory, level), filepath.Join(mirror, level)); err != nil {
			return "", err
		}
		level = filepath.Join(level, name)
	}
	return filepath.Join(mirror, file), nil
}

// missingNeighbours returns the absolute paths of what belongs beside the
// playbook and is not there, by name. A dependency hides a file of its name.
func missingNeighbours(job runner.Job) map[string]string {
	playbook := filepath.Join(job.Directory, job.Task.GetFile())
	neighbours := map[string]string{}
	add := func(path string, hides bool) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(job.Directory, path)
		}
		name := filepath.Base(path)
		beside := filepath.Join(filepath.Dir(playbook), name)
		if _, err := os.Lstat(beside); beside != path && beside != playbook && (hides || err != nil) {
			neighbours[name] = path
		}
	}
	for _, path := range slices.Sorted(maps.Values(job.Task.GetArtifacts())) {
		add(path, false)
	}
	for _, path := range job.Task.GetDependencies() {
		add(path, true)
	}
	return neighbours
}

// linkEntries links each entry of one folder into another, unless its name is taken.
func linkEntries(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
