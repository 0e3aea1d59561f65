package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/printable"
	"github.com/tutti-tosca/tutti/pkg/remote"
)

// uploadTime is how long a join token must last while its agent's program is on its way.
const uploadTime = 30 * time.Minute

// installation is one run of `tutti agent install`.
type installation struct {
	*app
	bindingFlags
	target  remote.Target
	dial    string
	replace bool
	wait    time.Duration
}

func (a *app) installAgentCommand() *cobra.Command {
	i := &installation{app: a}
	var keyFiles []string
	var hostKey string
	command := &cobra.Command{
		Use:   "install [USER@]HOST[:PORT]",
		Short: "Install and enrol an agent over SSH, and wait until it has connected",
		Long: "Install and enrol an agent over SSH, and wait until it has connected.\n" +
			"Unless --host or --pool says otherwise, it serves a host with the machine's own name.",
		RunE: func(command *cobra.Command, args []string) (err error) {
			if i.target, err = remote.ParseTarget(args[0]); err != nil {
				return usageError{err}
			}
			i.target.KeyFiles, i.target.HostKey = keyFiles, hostKey
			if err := i.parse(); err != nil {
				return err
			}
			return a.withFleet(command, i.run)
		},
	}
	i.register(command)
	registerDial(command, &i.dial)
	flags := command.Flags()
	flags.StringArrayVarP(&keyFiles, "identity", "i", nil, "log in with the private key in `FILE`; may be repeated")
	flags.StringVar(&hostKey, "host-key", "", "trust a host that is not known if it has this public `KEY`, or this SHA256: fingerprint")
	flags.BoolVar(&i.replace, "replace", false, "discard the machine's agent and its state, and revoke any agent of this name")
	flags.DurationVar(&i.wait, "wait", time.Minute, "how long the agent may take to connect")
	return command
}

func registerDial(command *cobra.Command, dial *string) {
	command.Flags().StringVar(dial, "dial", "", "the server's `ADDRESSES` as the machine reaches them, if not those of --server")
}

// agentOf describes the agent that a machine has in this command's server and project.
func (a *app) agentOf(name, dial string) (install.Agent, error) {
	token, err := a.token()
	return install.Agent{
		Name: name, Owner: strings.Join([]string{string(token.Pin), a.project, name}, " "),
		Servers: strings.Fields(strings.ReplaceAll(cmp.Or(dial, a.server), ",", " ")),
	}, err
}

func (i *installation) run(ctx context.Context, s *session) error {
	client, err := i.logIn(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	machine, err := install.Inspect(ctx, client)
	if err != nil {
		return fmt.Errorf("%s: %w", i.target, err)
	}
	if i.binding.GetHost() == "" && len(i.binding.GetPools()) == 0 {
		i.binding.Host = machine.Hostname
	}
	agent, err := i.agentOf(cmp.Or(i.binding.GetHost(), machine.Hostname), i.dial)
	if err == nil {
		agent.Token, err = i.invite(ctx, s, agent.Name)
	}
	if err == nil && i.replace {
		err = machine.Remove(ctx, agent)
	}
	if err != nil {
		return err
	}
	systemd, err := machine.Install(ctx, agent, install.Beside())
	if err == nil {
		err = i.await(ctx, s, machine, agent)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", i.target, err)
	}
	i.document["systemd"] = systemd
	i.narration().Sayf("The agent %q on %s has connected.", agent.Name, i.target)
	if !systemd {
		i.narration().Sayf("The machine has no systemd, so run this command again after it reboots.")
	}
	return nil
}

// logIn remembers a host key that the user vouches for.
func (i *installation) logIn(ctx context.Context) (*remote.Client, error) {
	client, err := remote.Dial(ctx, i.target)
	unknown, ok := errors.AsType[*remote.UnknownHostError](err)
	switch {
	case !ok || unknown.Expected != "":
		if err == nil {
			err = client.RememberHost()
		}
		return client, err
	case !interactive():
		return nil, fmt.Errorf("%w; if that is right, give the fingerprint to --host-key", err)
	}
	question := fmt.Sprintf("The host key of %s is not known: %s %s\nTrust it?", unknown.Host, unknown.Key.Type(), unknown.Fingerprint())
	if err := i.confirm(ctx, question); err != nil {
		return nil, err
	}
	i.target.HostKey = unknown.Fingerprint()
	return i.logIn(ctx)
}

// enrolled returns the agent of a name, or nil if there is none or it has been revoked.
func (i *installation) enrolled(ctx context.Context, s *session, name string) (*fleetv1.AgentStatus, error) {
	response, err := call(ctx, s, client.ListAgents, &fleetv1.ListAgentsRequest{Project: i.project, Agents: []string{name}})
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return nil, err
	}
	for _, agent := range response.GetAgents() {
		if agent.GetState() != fleetv1.AgentState_AGENT_STATE_REVOKED {
			return agent, nil
		}
	}
	return nil, nil
}

// invite returns a join token, or "" for an agent that has enrolled already.
func (i *installation) invite(ctx context.Context, s *session, name string) (string, error) {
	existing, err := i.enrolled(ctx, s, name)
	switch {
	case err != nil:
		return "", err
	case existing != nil && !i.replace && !proto.Equal(existing.GetBinding(), &i.binding):
		return "", fmt.Errorf("the agent %q is enrolled with another host, runtime, pools or labels; --replace enrols it anew", name)
	case existing != nil && !i.replace:
		return "", nil
	}
	response, err := call(ctx, s, client.InviteAgent, &fleetv1.InviteAgentRequest{Project: i.project, Binding: &i.binding, Ttl: durationpb.New(uploadTime)})
	if err == nil && existing != nil {
		_, err = call(ctx, s, client.RevokeAgent, &fleetv1.RevokeAgentRequest{Project: i.project, Agent: name})
	}
	return response.GetToken(), err
}

func (i *installation) await(ctx context.Context, s *session, machine *install.Machine, agent install.Agent) error {
	err := machine.Await(ctx, agent, i.wait, func() (bool, error) {
		status, err := i.enrolled(ctx, s, agent.Name)
		if status.GetConnected() {
			i.document["agent"] = i.exported(status)
		}
		return status.GetConnected(), err
	})
	silent, ok := errors.AsType[*install.SilentError](err)
	if !ok {
		return err
	}
	i.document["log"] = silent.Log
	i.stderr.Sayf("The agent's log ends:")
	for line := range strings.SplitSeq(silent.Log, "\n") {
		i.stderr.Sayf("  %s", printable.Line(line))
	}
	return fmt.Errorf("%w; it goes on trying %s, and --dial gives it another address", err, strings.Join(agent.Servers, ","))
}
