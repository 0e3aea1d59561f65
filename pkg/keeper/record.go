package keeper

import (
	"errors"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/proto"

	keeperv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/keeper/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

// The files of a record. Neither exists until there is something to put in it.
const (
	outputSuffix = ".output"
	exitSuffix   = ".exit"
)

func writeExit(key *seal.Key, record string, exit *keeperv1.Exit) error {
	data, err := proto.Marshal(exit)
	if err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(record))
	if err != nil {
		return err
	}
	defer dir.Close()
	file, err := os.OpenFile(record+exitSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(key.Seal(data, filepath.Base(record)))
	return errors.Join(err, file.Sync(), file.Close(), dir.Sync())
}

// readExit returns the end of a process that no keeper holds. A record that is
// missing or torn tells nothing.
func readExit(key *seal.Key, record string) *keeperv1.Exit {
	data, err := os.ReadFile(record + exitSuffix)
	if err == nil {
		data, err = key.Open(data, filepath.Base(record))
	}
	exit := &keeperv1.Exit{}
	if err != nil || proto.Unmarshal(data, exit) != nil {
		return &keeperv1.Exit{Cause: "its end was not recorded: the machine went down, or the agent or its keeper was killed"}
	}
	return exit
}
