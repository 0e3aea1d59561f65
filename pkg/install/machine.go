package install

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/remote"
)

const pollInterval = 200 * time.Millisecond

// Machine is a Linux machine on which the user who has logged in is root, or can become root.
type Machine struct {
	Hostname string

	client       *remote.Client
	architecture string
	uid          int
}

// Inspect checks that a machine can take an agent. It changes nothing there.
func Inspect(ctx context.Context, client *remote.Client) (*Machine, error) {
	out, err := client.Run(ctx, "uname -snm && id -u", nil)
	if err != nil {
		return nil, fmt.Errorf("find out what the machine is: %w", err)
	}
	// The user's shell may have printed something first.
	words := strings.Fields(out)
	words = words[max(0, len(words)-4):]
	if len(words) < 4 || words[0] != "Linux" {
		return nil, fmt.Errorf("the agent needs Linux, and the machine says %q", out)
	}
	m := &Machine{Hostname: words[1], client: client, architecture: words[2]}
	if m.uid, err = strconv.Atoi(words[3]); err != nil {
		return nil, fmt.Errorf("find out who has logged in: %w", err)
	}
	if _, err := m.asRoot(ctx, "true", nil); err != nil {
		return nil, fmt.Errorf("the user must be root, or have sudo without a password: %w", err)
	}
	return m, nil
}

func (m *Machine) asRoot(ctx context.Context, command string, input io.Reader) (string, error) {
	if m.uid != 0 {
		command = "sudo -n " + command
	}
	out, err := m.client.Run(ctx, command, input)
	return strings.TrimSpace(out), err
}

func (m *Machine) call(ctx context.Context, a Agent, digest, commands string) (string, error) {
	script, err := a.script(digest, commands)
	if err != nil {
		return "", err
	}
	return m.asRoot(ctx, "sh -s", strings.NewReader(script))
}

// Install leaves the agent running, and reports whether systemd runs it. It is safe to repeat.
func (m *Machine) Install(ctx context.Context, a Agent, programs Programs) (systemd bool, err error) {
	program, err := programs.Open(m.architecture)
	if err != nil {
		return false, err
	}
	defer program.Close()
	digest, err := digestOf(program)
	if err != nil {
		return false, err
	}
	// What an upload that was cut short left behind must not be taken for the program.
	out, err := m.call(ctx, a, digest, `claim; rm -f "$program.new"`)
	if err != nil {
		return false, err
	}
	if strings.HasSuffix(out, "upload") {
		if _, err := m.asRoot(ctx, "sh -c 'umask 077 && cat >"+a.program()+".new'", program); err != nil {
			return false, fmt.Errorf("upload the agent: %w", err)
		}
	}
	out, err = m.call(ctx, a, digest, "set_up")
	return strings.HasSuffix(out, "systemd"), err
}

// SilentError is an agent that has been started, and has not connected.
type SilentError struct {
	Waited time.Duration
	// Log is the end of the agent's own log.
	Log string
}

func (e *SilentError) Error() string {
	return fmt.Sprintf("the agent did not connect within %v", e.Waited)
}

// Await returns once the agent has connected, and removes its spent token. If
// patience runs out first, the error is a [SilentError].
func (m *Machine) Await(ctx context.Context, a Agent, patience time.Duration, connected func() (bool, error)) error {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		switch ok, err := connected(); {
		case err != nil:
			return err
		case ok:
			_, err := m.call(ctx, a, "", "forget_token")
			return err
		}
		if !pause.For(ctx, pollInterval) {
			return ctx.Err()
		}
	}
	log, err := m.call(ctx, a, "", "show_log")
	if err != nil {
		log = "cannot read the agent's log: " + err.Error()
	}
	return &SilentError{Waited: patience, Log: log}
}

// Remove stops an agent, and deletes its program and its state. What its scripts started runs on.
func (m *Machine) Remove(ctx context.Context, a Agent) error {
	_, err := m.call(ctx, a, "", "remove")
	return err
}

// PrepareDoor is a [remote.Tunnel]'s Prepare. It also starts the agent, if a reboot has ended it.
func (a Agent) PrepareDoor(ctx context.Context, client *remote.Client) (socket string, err error) {
	m, err := Inspect(ctx, client)
	if err == nil {
		_, err = m.call(ctx, a, "", "open_door "+strconv.Itoa(m.uid))
	}
	return a.door(), err
}
