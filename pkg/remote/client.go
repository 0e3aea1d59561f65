package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	// loginTimeout bounds connecting and logging in to one host.
	loginTimeout = 30 * time.Second
	// A connection that leaves a ping unanswered for pingTimeout is closed.
	pingInterval = 10 * time.Second
	pingTimeout  = time.Minute
	maxJumps     = 8
)

// ErrUnreachable is a host that did not answer, as one that is still booting does not.
var ErrUnreachable = errors.New("cannot reach the host")

// Client is a connection to a machine.
type Client struct {
	ssh  *ssh.Client
	keys *hostKeys
	// jump is the host through which this one is reached, or nil.
	jump *Client
}

// Dial logs in to a target. An unknown host is an [UnknownHostError].
func Dial(ctx context.Context, t Target) (*Client, error) { return dial(ctx, t, nil, 0) }

// dial goes through the hosts in via, or else through those that the configuration names.
func dial(ctx context.Context, t Target, via []string, depth int) (*Client, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	settings, err := configure(ctx, t)
	if err != nil {
		return nil, err
	}
	if settings.get("proxycommand") != "" {
		return nil, fmt.Errorf("the SSH configuration of %s has a ProxyCommand, which is not supported: use ProxyJump", t)
	}
	if jumps := settings.get("proxyjump"); len(via) == 0 && jumps != "" {
		via = strings.Split(jumps, ",")
	}
	c := &Client{}
	if len(via) > 0 {
		if c.jump, err = dialJump(ctx, via, depth+1); err != nil {
			return nil, err
		}
	}
	if err := c.logIn(ctx, t, settings); err != nil {
		c.Close()
		return nil, err
	}
	go c.keepAlive()
	return c, nil
}

func dialJump(ctx context.Context, via []string, depth int) (*Client, error) {
	if depth > maxJumps {
		return nil, errors.New("the SSH configuration's ProxyJump goes round in a circle")
	}
	last, err := ParseTarget(via[len(via)-1])
	if err != nil {
		return nil, err
	}
	return dial(ctx, last, via[:len(via)-1], depth)
}

func (c *Client) logIn(ctx context.Context, t Target, settings *config) error {
	keys, err := readHostKeys(settings, t.HostKey)
	if err != nil {
		return err
	}
	var l login
	defer l.close()
	if err := l.gather(t, settings); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	connect := new(net.Dialer).DialContext
	if c.jump != nil {
		connect = c.jump.ssh.DialContext
	}
	conn, err := connect(ctx, "tcp", settings.address())
	if err != nil {
		return fmt.Errorf("%w %s: %w", ErrUnreachable, t, err)
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var first ssh.PublicKey
	var verdict error
	session, channels, requests, err := ssh.NewClientConn(conn, settings.address(), &ssh.ClientConfig{
		User: settings.get("user"), Auth: l.methods(t.Password), HostKeyAlgorithms: keys.algorithms(),
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			// This runs again whenever the connection changes its keys.
			if first == nil {
				first, verdict = key, keys.verify(key)
			} else if !bytes.Equal(key.Marshal(), first.Marshal()) {
				return fmt.Errorf("%s has changed its host key during the connection", t)
			}
			return verdict
		},
	})
	switch {
	case err == nil:
		c.ssh, c.keys = ssh.NewClient(session, channels, requests), keys
		return nil
	case verdict != nil:
		return verdict
	case first == nil:
		return fmt.Errorf("%w %s: %w", ErrUnreachable, t, err)
	}
	return fmt.Errorf("cannot log in to %s as %s (%s): %w", t, settings.get("user"), l.advice(), err)
}

// keepAlive ends a connection whose other end has vanished, and with it whatever waits on it.
func (c *Client) keepAlive() {
	for {
		time.Sleep(pingInterval)
		giveUp := time.AfterFunc(pingTimeout, c.Close)
		_, _, err := c.ssh.SendRequest("keepalive@openssh.com", true, nil)
		if giveUp.Stop(); err != nil {
			return
		}
	}
}

// Close ends the connection.
func (c *Client) Close() {
	if c.ssh != nil {
		c.ssh.Close()
	}
	if c.jump != nil {
		c.jump.Close()
	}
}

// Run gives a command to the user's login shell, and returns its standard output.
// An error has its standard error.
func (c *Client) Run(ctx context.Context, command string, input io.Reader) (string, error) {
	session, err := c.ssh.NewSession()
	if err != nil {
		return "", err
	}
	defer session.Close()
	defer context.AfterFunc(ctx, func() { session.Close() })()
	var out, complaint bytes.Buffer
	session.Stdin, session.Stdout, session.Stderr = input, &out, &complaint
	if err = session.Run(command); err != nil && ctx.Err() != nil {
		err = ctx.Err()
	} else if said := bytes.TrimSpace(complaint.Bytes()); err != nil && len(said) > 0 {
		err = errors.New(string(said))
	}
	return out.String(), err
}
