package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tutti-tosca/tutti/pkg/account"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// settingFlags are the ways to give an account's settings.
type settingFlags struct{ assignments, files []string }

func (f *settingFlags) register(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.assignments, "set", nil, "give a setting, as `KEY=VALUE`; may be repeated")
	command.Flags().StringArrayVar(&f.files, "from", nil, "read settings from a YAML or JSON `FILE`, or with - from standard input; may be repeated")
}

func (f *settingFlags) read(kind provider.Kind) (provider.Settings, error) {
	settings := provider.Settings{}
	for _, file := range f.files {
		if err := readSettingsFile(file, settings); err != nil {
			return nil, fmt.Errorf("read settings from %s: %w", file, err)
		}
	}
	for _, assignment := range f.assignments {
		key, text, ok := strings.Cut(assignment, "=")
		if !ok || key == "" || !utf8.ValidString(assignment) {
			// The argument is not repeated, since it may be a secret.
			return nil, usagef("--set takes KEY=VALUE")
		}
		settings[key] = text
	}
	if err := account.CheckNames(kind, settings); err != nil {
		return nil, usageError{err}
	}
	return settings, nil
}

func readSettingsFile(file string, settings provider.Settings) (err error) {
	opened := os.Stdin
	if file != "-" {
		if opened, err = os.Open(file); err != nil {
			return err
		}
		defer opened.Close()
	}
	data, err := io.ReadAll(io.LimitReader(opened, account.MaxSize+1))
	if err != nil {
		return err
	}
	return account.Decode(data, settings)
}

// askForSecrets prompts, on a terminal, for the secrets that an account needs and lacks.
func (a *app) askForSecrets(ctx context.Context, kind provider.Kind, settings provider.Settings) (err error) {
	for _, setting := range kind.Settings {
		if setting.Secret && setting.Required && settings[setting.Name] == "" && interactive() {
			if settings[setting.Name], err = a.askSecret(ctx, setting.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// askSecret reads a line without showing it. The terminal is raw, so that Ctrl-C cannot leave it silent.
func (a *app) askSecret(ctx context.Context, name string) (string, error) {
	state, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), state) }()
	secret, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "").ReadPassword(name + ": ")
	if err != nil {
		return "", exitInterrupted
	}
	return strings.TrimSpace(secret), ctx.Err()
}

// settingsHelp lists the settings of each type of account.
func settingsHelp(kinds []provider.Kind) string {
	var help strings.Builder
	for _, kind := range slices.Concat(kinds, []provider.Kind{{Name: "any type", Settings: account.Common()}}) {
		if len(kind.Settings) > 0 {
			fmt.Fprintf(&help, "\nSettings for %s:\n", kind.Name)
		}
		for _, setting := range kind.Settings {
			note := ""
			if setting.Secret {
				note = " (secret)"
			} else if setting.Required {
				note = " (required)"
			}
			fmt.Fprintf(&help, "  %-18s %s%s\n", setting.Name, setting.Help, note)
		}
	}
	return strings.TrimSuffix(help.String(), "\n")
}
