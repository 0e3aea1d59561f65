package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/tutti-tosca/tutti/pkg/access"
	"github.com/tutti-tosca/tutti/pkg/address"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

func (a *app) tokenCommand() *cobra.Command {
	command := a.withServerVerbs("token", "Make, list and revoke a server's API tokens",
		a.createTokenCommand(), a.listTokensCommand(), a.revokeTokenCommand())
	for _, sub := range command.Commands() {
		keyFile := sub.Flags().String("key-file", "", "act as an admin of every project, with the store's key in `FILE` instead of a token")
		sub.PreRunE = func(*cobra.Command, []string) error {
			if a.server == "" {
				return usagef("only a server has tokens: give --server, or set %s", serverVariable)
			}
			if *keyFile != "" {
				a.session = &session{server: a.server, noticef: a.noticef, token: func() (pki.Token, error) { return keyHolder(*keyFile) }}
			}
			return nil
		}
	}
	return command
}

func keyHolder(keyFile string) (pki.Token, error) {
	key, err := seal.Load(keyFile)
	if err != nil {
		return pki.Token{}, err
	}
	return access.KeyHolder(key)
}

func (a *app) createTokenCommand() *cobra.Command {
	request := &accessv1.CreateTokenRequest{}
	var role string
	var ttl time.Duration
	command := &cobra.Command{
		Use:     "create NAME",
		Short:   "Make a token for someone or something, and print it once",
		Example: "  tutti token create ci --role operator --project shop --ttl 720h",
		RunE: func(command *cobra.Command, args []string) error {
			request.Name, request.Project = args[0], a.project
			request.Role = accessv1.Role(accessv1.Role_value["ROLE_"+strings.ToUpper(role)])
			switch err := address.CheckTokenName(args[0]); {
			case err != nil:
				return usageError{err}
			case request.GetRole() == accessv1.Role_ROLE_UNSPECIFIED:
				return usagef("a token needs --role viewer, operator or admin")
			case request.GetEveryProject() && command.Flags().Changed("project"):
				return usagef("give --project or --all-projects, not both")
			case ttl > 0:
				request.Ttl = durationpb.New(ttl)
			case command.Flags().Changed("ttl"):
				return usagef("--ttl must be above zero")
			}
			return a.withSession(command, func(ctx context.Context, s *session) error { return a.createToken(ctx, s, request) })
		},
	}
	command.Flags().StringVar(&role, "role", "", "what the token may do: `ROLE` is viewer, operator or admin (required)")
	command.Flags().BoolVar(&request.EveryProject, "all-projects", false, "let the token hold in every project")
	command.Flags().DurationVar(&ttl, "ttl", 0, "let the token expire after a `DURATION`, such as 720h (default: when yours does)")
	return command
}

func (a *app) createToken(ctx context.Context, s *session, request *accessv1.CreateTokenRequest) error {
	response, err := call(ctx, s, client.CreateToken, request)
	if err != nil {
		return err
	}
	if a.json {
		a.document["token"], a.document["secret"] = a.exported(response.GetToken()), response.GetSecret()
		return nil
	}
	a.stderr.Sayf("Made the token %s. It is shown only this once.", response.GetToken().GetId())
	_, err = fmt.Fprintln(a.stdout, response.GetSecret())
	return err
}

func (a *app) listTokensCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the tokens that you manage, or those of one project",
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withSession(command, func(ctx context.Context, s *session) error {
				response, err := call(ctx, s, client.ListTokens, &accessv1.ListTokensRequest{})
				if err != nil {
					return err
				}
				var tokens []*accessv1.Token
				for _, token := range response.GetTokens() {
					if !command.Flags().Changed("project") || token.GetProject() == a.project {
						tokens = append(tokens, token)
					}
				}
				showList(a, "tokens", tokens, "There are no tokens.", a.stdout.Tokens)
				return nil
			})
		},
	}
}

func (a *app) revokeTokenCommand() *cobra.Command {
	request := &accessv1.RevokeTokenRequest{}
	command := &cobra.Command{
		Use:   "revoke ID",
		Short: "End a token on every replica, with the streams that it has open",
		RunE: func(command *cobra.Command, args []string) error {
			request.Id = args[0]
			if leaked, err := pki.ParseToken(pki.APIToken, args[0]); err == nil {
				request.Id = leaked.ID
			}
			return a.withSession(command, func(ctx context.Context, s *session) error {
				if _, err := call(ctx, s, client.RevokeToken, request); err != nil {
					return err
				}
				a.document["revoked"] = request.GetId()
				a.narration().Sayf("Revoked the token %s.", request.GetId())
				return nil
			})
		},
	}
	command.Flags().BoolVar(&request.Force, "force", false, "revoke even the last admin token for every project that does not expire")
	return command
}
