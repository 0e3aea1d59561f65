package agent

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/filelock"
	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

// A state directory holds:
//
//	lock          held by the agent that uses it
//	key           seals the journal and the keeper's records
//	credentials   an enrolled agent's private key, certificate and servers
//	journal       starts and results
//	agent.sock    health and reflection, while tutti-agent runs
//	keeper.sock   the keeper, while there is one
//	deployments/  working directories, and output that is not yet reported
//	placements/   a record of each path to which an artifact was copied
//	cache/        pulled files, by digest

// makeStateDir returns the directory's one true path, by which the keeper knows
// its processes, however the next agent spells it.
func makeStateDir(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// lockStateDir is makeStateDir, and also keeps other agents out.
func lockStateDir(path string) (dir string, lock *filelock.Lock, err error) {
	if dir, err = makeStateDir(path); err != nil {
		return "", nil, err
	}
	if lock, err = filelock.Try(filepath.Join(dir, "lock")); errors.Is(err, filelock.ErrHeld) {
		err = fault.Newf(fault.ErrRefused, "another agent is using %s", dir)
	}
	return dir, lock, err
}

func keeperSocket(dir string) string { return filepath.Join(dir, "keeper.sock") }

// openKeeper returns the client of a state directory's keeper, and the directory's key.
func openKeeper(dir string, command []string) (*keeper.Client, *seal.Key, error) {
	keyFile := filepath.Join(dir, "key")
	key, err := seal.LoadOrCreate(keyFile)
	if err != nil {
		return nil, nil, err
	}
	return keeper.NewClient(keeper.Config{Socket: keeperSocket(dir), KeyFile: keyFile, Key: key, Command: command}), key, nil
}
