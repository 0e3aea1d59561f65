// Package account has the rules for a project's accounts with providers: what their
// settings may be, who may set them, and which of them are secret. It does no I/O.
package account

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	accountv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/account/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// Docker is the type of account whose machines are containers on the orchestrator's own.
const Docker = plan.ComputeDocker

// CheckName checks the name of a new account.
func CheckName(name string) error {
	switch {
	case len(name) > address.MaxNameLength || !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`).MatchString(name):
		return fault.Newf(fault.ErrInvalid, "a provider's name has at most %d letters, digits, '-', '_' and '.', and starts with a letter or digit", address.MaxNameLength)
	case name == plan.ComputeLocal || name == plan.ComputeInventory:
		return fault.Newf(fault.ErrInvalid, "--compute %s has a meaning of its own: choose another name", name)
	}
	return nil
}

// Find returns the account with a name, or says which may be meant.
func Find(accounts []*accountv1.Account, name string) (*accountv1.Account, error) {
	names := make([]string, len(accounts))
	for i, account := range accounts {
		if names[i] = account.GetName(); names[i] == name {
			return account, nil
		}
	}
	return nil, NotAmong(names, name)
}

// NotAmong is the error for a name that is none of those known.
func NotAmong(known []string, name string) error {
	if near, ok := diag.Nearest(name, slices.Values(known)); ok {
		return fault.Newf(fault.ErrNotFound, "there is no provider named %q; did you mean %q?", name, near)
	}
	return fault.Newf(fault.ErrNotFound, "there is no provider named %q: see `tutti provider list`, or add it with `tutti provider add`", name)
}

// New checks an account, and sets its secrets apart. It keeps the plain settings of
// the account that it replaces, which may be nil, unless others are given.
func New(name string, kind provider.Kind, given provider.Settings, replaced *accountv1.Account) (*accountv1.StoredAccount, error) {
	switch {
	case replaced != nil && replaced.GetType() != kind.Name:
		return nil, fault.Newf(fault.ErrInvalid, "%q is of type %s, which cannot be changed", name, replaced.GetType())
	case name == Docker && kind.Name != Docker:
		return nil, fault.Newf(fault.ErrInvalid, "only a provider of type docker may be named %q", name)
	}
	settings := provider.Settings{}
	maps.Copy(settings, replaced.GetSettings())
	for key, text := range given {
		// A pasted value often ends in a line break.
		if settings[key] = strings.TrimSpace(text); settings[key] == "" {
			delete(settings, key)
		}
	}
	if err := check(kind, settings); err != nil {
		return nil, err
	}
	stored := &accountv1.StoredAccount{Account: &accountv1.Account{Name: name, Type: kind.Name, Settings: settings}, Secrets: map[string]string{}}
	for _, setting := range kind.Settings {
		if text := settings[setting.Name]; setting.Secret && text != "" {
			stored.Secrets[setting.Name] = text
			delete(settings, setting.Name)
		}
	}
	stored.Account.Secrets = slices.Sorted(maps.Keys(stored.GetSecrets()))
	return stored, nil
}

// Settings returns all of an account's, secrets included.
func Settings(stored *accountv1.StoredAccount) provider.Settings {
	settings := provider.Settings{}
	maps.Copy(settings, stored.GetAccount().GetSettings())
	maps.Copy(settings, stored.GetSecrets())
	return settings
}

// Masker returns what hides an account's secrets in a text, since a cloud's error may quote a request.
func Masker(stored *accountv1.StoredAccount) func(string) string {
	var pairs []string
	// The longest come first, as one may begin with another.
	for _, secret := range slices.SortedFunc(maps.Values(stored.GetSecrets()), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, url.QueryEscape(secret), "***", secret, "***")
	}
	return strings.NewReplacer(pairs...).Replace
}
