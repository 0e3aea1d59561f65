// Package remote reaches machines over SSH, as the user's own ssh would: with
// their configuration, their keys and their known hosts. A host is never trusted
// without its key.
package remote

import (
	"net"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// Target is a machine and a way to log in to it. What is left empty comes from
// the SSH configuration.
type Target struct {
	User, Host string
	Port       int
	// KeyFiles are tried before those of the configuration.
	KeyFiles []string
	// Key is the text of a private key.
	Key, Password string
	// HostKey vouches for a host that known_hosts lacks. It is a public key, as in
	// a .pub file, or a fingerprint.
	HostKey string
	// Unconfigured leaves out the user's SSH configuration, keys and known hosts: a
	// cloud gives out again the addresses that those may speak of.
	Unconfigured bool
}

// ParseTarget reads [user@]host[:port].
func ParseTarget(text string) (Target, error) {
	t := Target{Host: text}
	if at := strings.LastIndex(text, "@"); at >= 0 {
		t.User, t.Host = text[:at], text[at+1:]
	}
	if host, port, err := net.SplitHostPort(t.Host); err == nil {
		t.Host = host
		if t.Port, err = strconv.Atoi(port); err != nil || t.Port == 0 {
			return t, fault.Newf(fault.ErrInvalid, "%q is not a port", port)
		}
	}
	t.Host = strings.TrimSuffix(strings.TrimPrefix(t.Host, "["), "]")
	return t, t.check()
}

// check keeps out what ssh would take for an option, or pass to a shell for a Match.
func (t Target) check() error {
	switch {
	case t.Host == "" || !plain(t.Host, ":%"):
		return fault.Newf(fault.ErrInvalid, "%q is not a host's name or address", t.Host)
	case !plain(t.User, "@"):
		return fault.Newf(fault.ErrInvalid, "%q is not a user's name", t.User)
	case t.Port < 0 || t.Port > 65535:
		return fault.Newf(fault.ErrInvalid, "%d is not a port", t.Port)
	}
	return nil
}

func plain(text, also string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return strings.Trim(text, allowed+also) == "" && !strings.HasPrefix(text, "-")
}

// String names the machine, and leaves the secrets out.
func (t Target) String() string {
	if t.Port == 0 {
		return t.Host
	}
	return net.JoinHostPort(t.Host, strconv.Itoa(t.Port))
}

// Quote makes one word of any text, for a POSIX shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
