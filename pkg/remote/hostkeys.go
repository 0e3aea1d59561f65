package remote

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// UnknownHostError is a host for whose key nothing vouches.
type UnknownHostError struct {
	// Host is the host as known_hosts would name it.
	Host string
	Key  ssh.PublicKey
	// Expected is the target's HostKey, if it has one, which is not this key.
	Expected string
}

// Fingerprint is that of the key which the host showed.
func (e *UnknownHostError) Fingerprint() string { return ssh.FingerprintSHA256(e.Key) }

func (e *UnknownHostError) Error() string {
	if e.Expected != "" {
		return fmt.Sprintf("the host key of %s is %s %s, and not the one given", e.Host, e.Key.Type(), e.Fingerprint())
	}
	return fmt.Sprintf("the host key of %s is not known: %s %s", e.Host, e.Key.Type(), e.Fingerprint())
}

// RememberHost adds the host's key to the user's known_hosts, if it was the target's HostKey that vouched for it.
func (c *Client) RememberHost() error {
	h := c.keys
	if h.vouched == nil || h.userFile == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(h.userFile), 0o700); err != nil {
		return err
	}
	line := knownhosts.Line([]string{h.address}, h.vouched) + "\n"
	if before, _ := os.ReadFile(h.userFile); len(before) > 0 && !bytes.HasSuffix(before, []byte("\n")) {
		line = "\n" + line
	}
	file, err := os.OpenFile(h.userFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}

// hostKeys judges the key that one host shows.
type hostKeys struct {
	address, given, userFile string
	check                    ssh.HostKeyCallback
	// known are the host's own keys in known_hosts, and authorities those that may certify it.
	known, authorities []knownhosts.KnownKey
	// vouched is a key that was accepted, and that known_hosts lacks.
	vouched ssh.PublicKey
}

func readHostKeys(c *config, given string) (*hostKeys, error) {
	h := &hostKeys{address: c.knownAs(), given: strings.TrimSpace(given)}
	files := c.paths("userknownhostsfile")
	if len(files) > 0 {
		h.userFile = files[0]
	}
	files = slices.DeleteFunc(append(files, c.paths("globalknownhostsfile")...), func(file string) bool {
		_, err := os.Stat(file)
		return errors.Is(err, os.ErrNotExist)
	})
	var err error
	if h.check, err = knownhosts.New(files...); err != nil {
		return nil, err
	}
	// The library tells which keys it has only when it refuses one.
	nobody, err := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	var refusal *knownhosts.KeyError
	if err == nil && errors.As(h.check(h.address, &net.TCPAddr{}, nobody), &refusal) {
		for _, key := range refusal.Want {
			if isAuthority(key) {
				h.authorities = append(h.authorities, key)
			} else {
				h.known = append(h.known, key)
			}
		}
	}
	return h, err
}

func isAuthority(key knownhosts.KnownKey) bool {
	content, _ := os.ReadFile(key.Filename)
	lines := strings.Split(string(content), "\n")
	return key.Line <= len(lines) && strings.HasPrefix(strings.TrimSpace(lines[key.Line-1]), "@cert-authority")
}

// algorithms puts first the kinds of key that can be verified. A host has several
// keys, and showing another than the known one would look like a change.
func (h *hostKeys) algorithms() (algorithms []string) {
	prefer := func(kind string) {
		if kind == ssh.KeyAlgoRSA {
			algorithms = append(algorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		} else {
			algorithms = append(algorithms, kind)
		}
	}
	for _, key := range h.known {
		prefer(key.Key.Type())
	}
	if len(h.authorities) > 0 {
		algorithms = append(algorithms, ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoRSASHA512v01)
	}
	if key := h.givenKey(); key != nil {
		prefer(key.Type())
	}
	for _, kind := range []string{ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSA} {
		prefer(kind)
	}
	return algorithms
}

func (h *hostKeys) givenKey() ssh.PublicKey {
	key, _, _, _, _ := ssh.ParseAuthorizedKey([]byte(h.given)) // otherwise it is a fingerprint
	return key
}

func (h *hostKeys) verify(key ssh.PublicKey) error {
	err := h.check(h.address, &net.TCPAddr{}, key)
	host, fingerprint := knownhosts.Normalize(h.address), ssh.FingerprintSHA256(key)
	switch given := h.givenKey(); {
	case err != nil && !errors.As(err, new(*knownhosts.KeyError)):
		return fmt.Errorf("the host key of %s is refused: %w", host, err)
	case err != nil && len(h.known) > 0:
		return fmt.Errorf("the host key of %s has changed to %s %s, so this may be another machine; if it was rebuilt, remove line %d of %s",
			host, key.Type(), fingerprint, h.known[0].Line, h.known[0].Filename)
	case err == nil && h.given == "", h.given == fingerprint, given != nil && ssh.FingerprintSHA256(given) == fingerprint:
		if err != nil {
			h.vouched = key
		}
		return nil
	}
	return &UnknownHostError{Host: host, Key: key, Expected: h.given}
}
