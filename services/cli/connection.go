package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/access"
	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
)

const (
	serverVariable  = "TUTTI_SERVER"
	tokenVariable   = "TUTTI_TOKEN"
	projectVariable = "TUTTI_PROJECT"
)

// registerServer adds the flags that say where a command goes, as whom, and in which project.
func (a *app) registerServer(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&a.server, "server", os.Getenv(serverVariable),
		"use the server at `ADDRESS`, or any of several separated by commas, instead of the embedded one (also "+serverVariable+")")
	flags.StringVar(&a.tokenFile, "token-file", "", "read the server's API token from `FILE` instead of "+tokenVariable)
	a.project = usualProject()
	flags.Var(projectFlag{&a.project}, "project", "work in the project `NAME` (also "+projectVariable+")")
}

func usualProject() string { return cmp.Or(os.Getenv(projectVariable), address.DefaultProject) }

// projectFlag refuses an empty name, as from an unset variable, which would mean the default project.
type projectFlag struct{ name *string }

func (f projectFlag) String() string { return *f.name }
func (projectFlag) Type() string     { return "string" }

func (f projectFlag) Set(name string) (err error) {
	if name == "" {
		return errors.New("a project needs a name")
	}
	*f.name, err = address.ParseProject(name)
	return err
}

// connectionFlags repeats the flags of registerServer that the environment does not supply.
func (a *app) connectionFlags() (flags []string) {
	if a.server != os.Getenv(serverVariable) {
		flags = append(flags, "--server", shellWord(a.server))
	}
	if a.tokenFile != "" {
		flags = append(flags, "--token-file", shellWord(a.tokenFile))
	}
	if a.project != usualProject() {
		flags = append(flags, "--project", shellWord(a.project))
	}
	return flags
}

// token reads the token to show to a server.
func (a *app) token() (pki.Token, error) {
	text, origin := os.Getenv(tokenVariable), tokenVariable
	if a.tokenFile != "" {
		data, err := os.ReadFile(a.tokenFile)
		if err != nil && strings.HasPrefix(a.tokenFile, string(pki.APIToken)+".") {
			return pki.Token{}, usagef("--token-file takes the path of a file; give the token itself in %s", tokenVariable)
		}
		if err != nil {
			return pki.Token{}, fmt.Errorf("read the token: %w", err)
		}
		text, origin = strings.TrimPrefix(string(data), "\ufeff"), a.tokenFile
	} else if text == "" {
		return pki.Token{}, fmt.Errorf("the server at %s needs an API token: set %s, or give --token-file", a.server, tokenVariable)
	}
	token, err := pki.ParseToken(pki.APIToken, text)
	if err != nil {
		return token, fmt.Errorf("%s: %w", origin, err)
	}
	return token, nil
}

// dial shows the token only to a server of the installation that made it.
func dial(server string, token pki.Token) (*grpc.ClientConn, error) {
	return rpc.Dial(server, rpc.WithTLS(pki.ClientTLS(token.Pin, pki.Orchestrator, nil)), grpc.WithPerRPCCredentials(access.Bearer(token)))
}
