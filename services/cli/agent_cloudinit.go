package cli

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/pki"
)

const (
	usualHTTPSPort = "7480"
	httpsTimeout   = time.Minute
)

// userData is one run of `tutti agent cloud-init`.
type userData struct {
	*app
	bindingFlags
	dial, https string
	ttl         time.Duration
}

func (a *app) cloudInitCommand() *cobra.Command {
	u := &userData{app: a}
	command := &cobra.Command{
		Use:   "cloud-init",
		Short: "Print user data with which a new machine installs and enrols its agent",
		RunE: func(command *cobra.Command, _ []string) error {
			if err := u.parseServing(); err != nil {
				return err
			}
			return a.withFleet(command, u.print)
		},
	}
	u.register(command)
	registerDial(command, &u.dial)
	command.Flags().StringVar(&u.https, "https", "", "the server's HTTPS port, as `HOST:PORT`, if not port "+usualHTTPSPort)
	command.Flags().DurationVar(&u.ttl, "ttl", time.Hour, "how long the machine has to boot and enrol")
	return command
}

func (u *userData) print(ctx context.Context, s *session) error {
	agent, err := u.agentOf(u.binding.GetHost(), u.dial)
	if err != nil {
		return err
	}
	digests, err := u.digests(ctx)
	if err != nil {
		return err
	}
	response, err := call(ctx, s, client.InviteAgent, &fleetv1.InviteAgentRequest{Project: u.project, Binding: &u.binding, Ttl: durationpb.New(u.ttl)})
	if err != nil {
		return err
	}
	agent.Token = response.GetToken()
	script, err := install.CloudInit(agent, []string{u.base(strings.Join(agent.Servers, ","))}, digests)
	if err != nil {
		return err
	}
	u.document["user_data"], u.document["expires"] = script, response.GetExpires().AsTime()
	if !u.json {
		_, err = io.WriteString(u.stdout, script)
	}
	return err
}

// base returns the URL of the HTTPS port of the first of some servers.
func (u *userData) base(servers string) string {
	if u.https != "" {
		return "https://" + u.https
	}
	first, _, _ := strings.Cut(servers, ",")
	host, _, _ := net.SplitHostPort(strings.TrimSpace(first)) // a bad address is reported where it is dialled
	return "https://" + net.JoinHostPort(host, usualHTTPSPort)
}

// digests come from a server that the token's pin vouches for.
func (u *userData) digests(ctx context.Context) (install.Digests, error) {
	token, err := u.token()
	if err != nil {
		return nil, err
	}
	pinned := &http.Client{Timeout: httpsTimeout, Transport: &http.Transport{TLSClientConfig: pki.ClientTLS(token.Pin, pki.Orchestrator, nil)}}
	digests, err := install.AskDigests(ctx, pinned, u.base(u.server))
	if err != nil {
		return nil, fmt.Errorf("ask which agents the server offers (--https says where): %w", err)
	}
	return digests, nil
}
