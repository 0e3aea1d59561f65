package reach

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/remote"
)

const (
	loginInterval = time.Second
	// connectPatience is the longest that an agent which has been installed may take to connect.
	connectPatience = time.Minute
)

func newLogin() (*fleetv1.Login, error) {
	user, err := remote.NewKey()
	if err != nil {
		return nil, err
	}
	host, err := remote.NewKey()
	if err != nil {
		return nil, err
	}
	public, err := remote.PublicKey(host)
	return &fleetv1.Login{User: install.LoginUser, PrivateKey: user, HostKey: public, HostPrivateKey: host}, err
}

func targetOf(login *fleetv1.Login) remote.Target {
	return remote.Target{
		User: login.GetUser(), Host: login.GetAddress(), Port: int(login.GetPort()),
		Key: login.GetPrivateKey(), Password: login.GetPassword(), HostKey: login.GetHostKey(), Unconfigured: login.GetHostPrivateKey() != "",
	}
}

func (m machine) prepareLogin(login *fleetv1.Login, spec *provider.MachineSpec) error {
	// Better now than once there is a machine to pay for.
	_, err := m.config.Programs.Digests(spec.Architecture)
	if err == nil {
		err = m.checkSources()
	}
	if err == nil {
		spec.UserData, err = install.LoginData(login.GetPrivateKey(), login.GetHostPrivateKey())
	}
	return err
}

func (m machine) awaitTunnel(ctx context.Context) error {
	route, err := m.openPort(ctx)
	if err != nil {
		return fmt.Errorf("open a port for SSH: %w", err)
	}
	client, err := m.logIn(ctx, route)
	if err != nil {
		return err
	}
	defer client.Close()
	entered, err := install.Inspect(ctx, client)
	if err != nil {
		return err
	}
	agent := m.guest("", nil)
	if _, err := entered.Install(ctx, agent, m.config.Programs); err != nil {
		return err
	}
	m.shut(m.agent) // what an earlier attempt saw says nothing of this one
	err = entered.Await(ctx, agent, min(connectPatience, m.account.wait()), func() (bool, error) { return m.Connected(m.agent) })
	if silent, ok := errors.AsType[*install.SilentError](err); ok {
		return fmt.Errorf("%w of being installed. `tutti resume` tries again. Its log ends:\n%s", err, silent.Log)
	}
	return err
}

// logIn takes any failure for a machine that is still booting: until its user data has run, it shows another host key.
func (m machine) logIn(ctx context.Context, route *fleetv1.Route) (*remote.Client, error) {
	patient, stop := context.WithTimeout(ctx, m.account.wait())
	defer stop()
	var cause error
	for {
		client, err := remote.Dial(patient, targetOf(route.GetLogin()))
		if err == nil {
			return client, nil
		}
		if cause == nil || patient.Err() == nil {
			cause = err
		}
		if !pause.For(patient, loginInterval) {
			break
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	advice := "check that the image runs user data with cloud-init"
	if errors.Is(cause, remote.ErrUnreachable) {
		advice = fmt.Sprintf("check that the image runs sshd, and that Tutti comes from %s (the account's ssh_sources)",
			strings.Join(route.GetOpening().GetSources(), " or "))
	}
	return nil, m.silence(ctx, fmt.Sprintf("%v; %s", cause, advice))
}
