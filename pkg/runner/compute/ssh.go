package compute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/remote"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/seal"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// SSHName is the name of the runner that [SSH] returns.
const SSHName = "compute-ssh"

const (
	// bootPatience is how long a machine that has just been created may take to answer.
	bootPatience = 5 * time.Minute
	// dialPatience is that of any other machine, whose sshd turns some away when many come at once.
	dialPatience = 10 * time.Second
	dialInterval = time.Second
	// connectPatience is how long an installed agent may take to connect.
	connectPatience = time.Minute
)

// Guest is the agent of one Compute node, on a machine that is reached over SSH.
type Guest struct {
	// Task is the step that installs or removes it.
	Task *modelv1.TaskId
	// Host is the name of the agent, and of its queue.
	Host   string
	Target remote.Target
}

// Reception lets guests in to the orchestrator. Each call is safe to repeat.
type Reception interface {
	// Invite returns the agent to install.
	Invite(context.Context, Guest) (install.Agent, error)
	// Connected reports whether the installed agent has connected. An error says that it will not.
	Connected(context.Context, Guest) (bool, error)
	// Dismiss shuts the agent out for good.
	Dismiss(context.Context, Guest) error
}

// SSH returns the runner that gives an agent to a Compute node that has an
// address.
func SSH(reception Reception, programs install.Programs, key *seal.Key) runner.Runner {
	return repeatable{key: key, do: func(ctx context.Context, task *modelv1.Task, result *modelv1.Result) error {
		inputs := task.GetInputs()
		target, err := targetOf(inputs)
		if err != nil {
			result.NeverStarted = true
			return err
		}
		v := visit{reception, programs, Guest{Task: task.GetId(), Host: inputs["host"].GetText(), Target: target}}
		if inputs["operation"].GetText() == "remove_agent" {
			return v.remove(ctx)
		}
		patience := dialPatience
		if inputs["created"].GetBoolean() {
			patience = bootPatience
		}
		return v.install(ctx, patience, result)
	}}
}

// targetOf reads how a template says that its machine is reached.
func targetOf(inputs map[string]*modelv1.Value) (remote.Target, error) {
	credential := inputs["credential"]
	text := func(v *modelv1.Value, key string) string { return value.Lookup(v, key).GetText() }
	target := remote.Target{
		Host:    cmp.Or(inputs["public_address"].GetText(), inputs["private_address"].GetText()),
		Port:    int(inputs["port"].GetInteger()),
		User:    text(credential, "user"),
		HostKey: cmp.Or(inputs["host_key"].GetText(), text(value.Lookup(credential, "keys"), "host_key")),
	}
	switch kind := text(credential, "token_type"); kind {
	case "private_key":
		target.Key = text(credential, "token")
	case "password", "":
		target.Password = text(credential, "token")
	case "identifier": // It names a key pair, which the SSH configuration must have.
	default:
		return target, fmt.Errorf("the credential's token_type is %q, and SSH takes private_key, password or identifier", kind)
	}
	if target.Host == "" {
		return target, errors.New("the node has been given no address")
	}
	return target, nil
}

// visit is one step's business with a guest's machine.
type visit struct {
	Reception
	programs install.Programs
	guest    Guest
}

func (v visit) install(ctx context.Context, patience time.Duration, result *modelv1.Result) error {
	result.NeverStarted = true // so that a machine which was never entered does not hold up an undeploy
	client, err := v.dial(ctx, patience)
	if err != nil {
		return err
	}
	defer client.Close()
	machine, err := install.Inspect(ctx, client)
	if err != nil {
		return err
	}
	result.NeverStarted = false
	agent, err := v.Invite(ctx, v.guest)
	if err == nil {
		_, err = machine.Install(ctx, agent, v.programs)
	}
	if err == nil {
		err = machine.Await(ctx, agent, connectPatience, func() (bool, error) { return v.Connected(ctx, v.guest) })
	}
	if silent, ok := errors.AsType[*install.SilentError](err); ok {
		result.Tail = []byte(silent.Log)
	}
	return err
}

func (v visit) remove(ctx context.Context) error {
	// First, so that it holds even if the machine is gone.
	if err := v.Dismiss(ctx, v.guest); err != nil {
		return err
	}
	client, err := v.dial(ctx, dialPatience)
	if err != nil {
		return err
	}
	defer client.Close()
	machine, err := install.Inspect(ctx, client)
	if err != nil {
		return err
	}
	return machine.Remove(ctx, install.Agent{Guest: v.guest.Host})
}

func (v visit) dial(ctx context.Context, patience time.Duration) (*remote.Client, error) {
	for deadline := time.Now().Add(patience); ; {
		client, err := remote.Dial(ctx, v.guest.Target)
		if errors.As(err, new(*remote.UnknownHostError)) {
			return nil, fmt.Errorf("%w; if that is right, add it to known_hosts, or give it as the node's host_key", err)
		}
		if !errors.Is(err, remote.ErrUnreachable) || time.Now().After(deadline) {
			return client, err
		}
		if !pause.For(ctx, dialInterval) {
			return nil, ctx.Err()
		}
	}
}
