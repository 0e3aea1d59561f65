package program

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/tutti-tosca/tutti/pkg/runner"
)

const scratchSuffix = ".scratch"

// Scratch makes a folder that holds the given files, and goes when the job is
// released. It is on disk, and so no place for a secret.
func Scratch(job runner.Job, files map[string][]byte) (string, error) {
	folder := job.Record + scratchSuffix
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700)); err != nil {
		return "", err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			return "", err
		}
	}
	return folder, nil
}
