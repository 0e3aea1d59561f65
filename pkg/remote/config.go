package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
)

// config is what the SSH configuration says of one target, by lower-case keyword.
type config struct {
	values map[string][]string
	// home is $HOME. OpenSSH itself goes by the account's, which may differ.
	home, accountHome string
}

// configure asks OpenSSH, which alone knows every Match and Include. Without it,
// its defaults apply.
func configure(ctx context.Context, t Target) (*config, error) {
	if t.Unconfigured {
		return &config{values: map[string][]string{
			"hostname": {t.Host}, "port": {strconv.Itoa(t.Port)}, "user": {t.User}, "identityagent": {"none"},
		}}, nil
	}
	c := &config{values: map[string][]string{}}
	account, err := user.Current()
	if err != nil {
		account = &user.User{}
	}
	c.home, c.accountHome = cmp.Or(os.Getenv("HOME"), account.HomeDir), account.HomeDir
	file := filepath.Join(c.home, ".ssh", "config")
	if _, err := os.Stat(file); err != nil {
		file = "none"
	}
	text, err := c.query(ctx, t, file)
	switch missing := errors.Is(err, exec.ErrNotFound); {
	case missing && file != "none":
		return nil, fmt.Errorf("reading %s needs OpenSSH's client: install it", file)
	case missing:
		text = fmt.Sprintf("hostname %s\nport %d\nuser %s\n", t.Host, cmp.Or(t.Port, 22), cmp.Or(t.User, account.Username)) + defaults
	case err != nil:
		return nil, err
	}
	for line := range strings.Lines(text) {
		keyword, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		c.values[keyword] = append(c.values[keyword], value)
	}
	return c, nil
}

const defaults = `identityfile ~/.ssh/id_rsa
identityfile ~/.ssh/id_ecdsa
identityfile ~/.ssh/id_ed25519
userknownhostsfile ~/.ssh/known_hosts
globalknownhostsfile /etc/ssh/ssh_known_hosts`

func (c *config) query(ctx context.Context, t Target, file string) (string, error) {
	arguments := []string{"-G", "-T"}
	if c.home != c.accountHome {
		arguments = append(arguments, "-F", file)
	}
	if t.User != "" {
		arguments = append(arguments, "-l", t.User)
	}
	if t.Port != 0 {
		arguments = append(arguments, "-p", strconv.Itoa(t.Port))
	}
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, "ssh", append(arguments, "--", t.Host)...)
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("read the SSH configuration: %w: %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(out), nil
}

func (c *config) get(keyword string) string {
	if values := c.values[keyword]; len(values) > 0 {
		return values[0]
	}
	return ""
}

func (c *config) address() string { return net.JoinHostPort(c.get("hostname"), c.get("port")) }

// knownAs is the address under which known_hosts has the host.
func (c *config) knownAs() string {
	if alias := c.get("hostkeyalias"); alias != "" {
		return net.JoinHostPort(alias, "22")
	}
	return c.address()
}

// path expands what ssh -G leaves unexpanded in a file's name.
func (c *config) path(name string) string {
	name = strings.NewReplacer("%%", "%", "%d", c.home, "%h", c.get("hostname"), "%p", c.get("port"), "%r", c.get("user")).Replace(name)
	for _, prefix := range []string{"~", c.accountHome} {
		if rest, ok := strings.CutPrefix(name, prefix+"/.ssh/"); ok {
			return filepath.Join(c.home, ".ssh", rest)
		}
	}
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(c.home, rest)
	}
	return name
}

// paths returns the files that a keyword lists on one line.
func (c *config) paths(keyword string) (paths []string) {
	for name := range strings.FieldsSeq(c.get(keyword)) {
		if name != "none" && name != os.DevNull {
			paths = append(paths, c.path(name))
		}
	}
	return paths
}
