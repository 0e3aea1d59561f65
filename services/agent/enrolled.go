package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/uplink"
)

// Enrol returns the agent's uplink, and the configuration with what the agent is to serve.
// It keeps other agents out of the state directory meanwhile.
func Enrol(ctx context.Context, config Config, link uplink.Config) (Config, *uplink.Uplink, error) {
	reapInherited()
	dir, held, err := lockStateDir(config.StateDir)
	if err != nil {
		return config, nil, err
	}
	link.File, link.Log = filepath.Join(dir, "credentials"), config.Log
	u, err := uplink.Open(ctx, link)
	if err := errors.Join(err, held.Close()); err != nil {
		return config, nil, err
	}
	binding := u.Binding()
	config.Name, config.Host, config.Runtime, config.Pools = u.Name(), binding.GetHost(), binding.GetRuntime(), binding.GetPools()
	config.Reception = reception{u.Client(), u.Servers}
	return config, u, nil
}

// reapInherited waits for the children that the program before an upgrade started, such as its keeper.
func reapInherited() {
	children, _ := os.ReadFile("/proc/self/task/" + strconv.Itoa(os.Getpid()) + "/children") // without it, one stays a zombie
	for field := range strings.FieldsSeq(string(children)) {
		pid, _ := strconv.Atoi(field)
		if child, err := os.FindProcess(pid); err == nil {
			go func() { _, _ = child.Wait() }()
		}
	}
}
