package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/account"
	accountv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/account/v1"
	"github.com/tutti-tosca/tutti/pkg/provider/kinds"
)

func (a *app) providerCommand() *cobra.Command {
	return a.withServerVerbs("provider", "Keep the accounts with clouds that --compute can name",
		a.providerAddCommand(), a.providerListCommand(), a.providerRemoveCommand())
}

func (a *app) providerAddCommand() *cobra.Command {
	var settings settingFlags
	request := &accountv1.AddAccountRequest{}
	command := &cobra.Command{
		Use:   "add NAME",
		Short: "Try an account's credentials, and store them sealed",
		Long:  "Try an account's credentials, and store them sealed.\n" + settingsHelp(kinds.All()),
		RunE: func(command *cobra.Command, args []string) (err error) {
			request.Project, request.Name = a.project, args[0]
			if err := account.CheckName(args[0]); err != nil {
				return usageError{err}
			}
			if request.GetReplace() && request.GetType() == "" {
				if request.Type, err = a.typeOfAccount(command, args[0]); err != nil {
					return err
				}
			}
			kind, err := kinds.Named(request.GetType())
			if err != nil {
				return usageError{err}
			}
			if request.Settings, err = settings.read(kind); err != nil {
				return err
			}
			if err := a.askForSecrets(command.Context(), kind, request.GetSettings()); err != nil {
				return err
			}
			return a.withSession(command, func(ctx context.Context, s *session) error { return a.addAccount(ctx, s, request) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.Type, "type", "", "the provider's `TYPE`")
	settings.register(command)
	flags.BoolVar(&request.Replace, "replace", false, "change an account that exists; it keeps the settings that are not given, but needs its secrets again")
	flags.BoolVar(&request.Unchecked, "no-check", false, "do not try the credentials")
	return command
}

func (a *app) addAccount(ctx context.Context, s *session, request *accountv1.AddAccountRequest) error {
	response, err := call(ctx, s, client.AddAccount, request)
	switch {
	case err != nil:
		return err
	case a.json:
		a.document["provider"] = a.exported(response.GetAccount())
	case request.GetReplace():
		a.stdout.Sayf("Changed the provider %s.", request.GetName())
	default:
		a.stdout.Sayf("Added the provider %s. Deploy to it with --compute %[1]s.", request.GetName())
	}
	return nil
}

func (a *app) accounts(command *cobra.Command) (accounts []*accountv1.Account, err error) {
	err = a.withSession(command, func(ctx context.Context, s *session) error {
		if s.empty() {
			return nil
		}
		response, err := call(ctx, s, client.ListAccounts, &accountv1.ListAccountsRequest{Project: a.project})
		accounts = response.GetAccounts()
		return err
	})
	return accounts, err
}

func (a *app) typeOfAccount(command *cobra.Command, name string) (string, error) {
	accounts, err := a.accounts(command)
	if err != nil {
		return "", err
	}
	found, err := account.Find(accounts, name)
	return found.GetType(), err
}

func (a *app) providerListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the accounts, without their secrets",
		RunE: func(command *cobra.Command, _ []string) error {
			accounts, err := a.accounts(command)
			if err == nil {
				showList(a, "providers", accounts, "There are no providers. Add one with `tutti provider add`.", a.stdout.Accounts)
			}
			return err
		},
	}
}

func (a *app) providerRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "Forget an account that no deployment uses",
		RunE: func(command *cobra.Command, args []string) error {
			return a.withSession(command, func(ctx context.Context, s *session) error {
				if s.empty() {
					_, err := account.Find(nil, args[0])
					return err
				}
				if _, err := call(ctx, s, client.RemoveAccount, &accountv1.RemoveAccountRequest{Project: a.project, Name: args[0]}); err != nil {
					return err
				}
				a.document["removed"] = args[0]
				a.resultf("Removed the provider %s.", args[0])
				return nil
			})
		},
	}
}
