package remote

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// login gathers the keys to offer, in order: the target's own, ssh-agent's, and the configuration's.
type login struct {
	signers []ssh.Signer
	// named are the public halves of the keys that the target or the configuration names.
	named [][]byte
	// locked are the files that need a passphrase.
	locked []string
	agent  net.Conn
}

func (l *login) gather(t Target, c *config) error {
	if t.Key != "" {
		signer, err := ssh.ParsePrivateKey([]byte(t.Key))
		if err != nil {
			return fmt.Errorf("the private key cannot be used: %w", err)
		}
		l.signers = append(l.signers, signer)
	}
	for _, file := range t.KeyFiles {
		if err := l.readKey(file); err != nil {
			return fmt.Errorf("read the key %s: %w", file, err)
		}
	}
	own := len(l.signers)
	for _, file := range c.values["identityfile"] {
		_ = l.readKey(c.path(file)) // most of the default files do not exist
	}
	l.signers = slices.Insert(l.signers, own, l.askAgent(c)...)
	return nil
}

func (l *login) readKey(file string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if public, _, _, _, err := ssh.ParseAuthorizedKey(content); err == nil {
		l.named = append(l.named, public.Marshal()) // it picks one of ssh-agent's
		return nil
	}
	signer, err := ssh.ParsePrivateKey(content)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		l.locked = append(l.locked, file)
		if locked.PublicKey != nil {
			l.named = append(l.named, locked.PublicKey.Marshal())
		}
		return nil
	}
	if err == nil {
		l.signers, l.named = append(l.signers, signer), append(l.named, signer.PublicKey().Marshal())
	}
	return err
}

// askAgent gives nothing if there is no ssh-agent, as a key file may still do.
func (l *login) askAgent(c *config) []ssh.Signer {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if chosen := c.get("identityagent"); chosen == "none" {
		return nil
	} else if chosen != "" && chosen != "SSH_AUTH_SOCK" {
		socket = c.path(os.ExpandEnv(chosen))
	}
	var err error
	if l.agent, err = net.Dial("unix", socket); err != nil {
		return nil
	}
	signers, _ := agent.NewClient(l.agent).Signers()
	if c.get("identitiesonly") != "yes" {
		return signers
	}
	return slices.DeleteFunc(signers, func(signer ssh.Signer) bool {
		return !slices.ContainsFunc(l.named, func(named []byte) bool { return bytes.Equal(named, signer.PublicKey().Marshal()) })
	})
}

func (l *login) methods(password string) (methods []ssh.AuthMethod) {
	if password != "" {
		methods = append(methods, ssh.Password(password))
	}
	return append(methods, ssh.PublicKeys(l.signers...))
}

// advice says what to do when no key was accepted.
func (l *login) advice() string {
	if len(l.locked) > 0 {
		return fmt.Sprintf("%s needs a passphrase, so give it to ssh-agent with ssh-add", l.locked[0])
	}
	return fmt.Sprintf("keys offered: %d; name the user and the key in ~/.ssh/config, or give the key to ssh-agent", len(l.signers))
}

func (l *login) close() {
	if l.agent != nil {
		l.agent.Close()
	}
}
