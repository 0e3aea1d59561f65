package keeper

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	keeperv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/keeper/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
	"github.com/tutti-tosca/tutti/pkg/unixsocket"
)

// helloTimeout bounds the wait for a keeper that is there but does not answer.
const helloTimeout = 30 * time.Second

// ErrBusy is a keeper that has a program running.
var ErrBusy = errors.New("a script is still running")

var errNoKeeper = errors.New("no keeper is running")

// Config says where a keeper is, and how to start one.
type Config struct {
	// Socket and KeyFile are absolute paths. Key is the content of KeyFile.
	Socket, KeyFile string
	Key             *seal.Key
	// Command is a program, with arguments, that passes any further ones to Main.
	Command []string
}

// Client is an agent's side of its keeper. Only one may use a socket at a time.
// It is safe for concurrent use.
type Client struct {
	config Config
	// marking makes the mark that Intend links to.
	marking sync.Once

	mu   sync.Mutex
	link *link // nil until a keeper is needed
}

// NewClient does no work: a keeper is looked for, or started, on first need.
func NewClient(config Config) *Client { return &Client{config: config} }

// Start runs a command. The record is an absolute path that names the process,
// and beside which its output and its end are kept. After an error, the command
// has not run.
func (c *Client) Start(record string, command *keeperv1.Command) (*Process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.attach()
	if errors.Is(err, errNoKeeper) {
		err = c.launch()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the keeper: %w", err)
	}
	process := c.link.track(record)
	if err := c.link.send(&keeperv1.Request{Record: record, Kind: &keeperv1.Request_Start{Start: command}}); err != nil {
		return nil, fmt.Errorf("cannot reach the keeper: %w", err)
	}
	return process, nil
}

// Recover finds a process that an earlier Client started, or returns ErrNotStarted.
func (c *Client) Recover(record string) (*Process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch err := c.attach(); {
	case err == nil:
		if process := c.link.find(record); process != nil {
			return process, nil
		}
	case !errors.Is(err, errNoKeeper):
		return nil, fmt.Errorf("cannot reach the keeper: %w", err)
	}
	if onlyIntended(record) {
		return nil, ErrNotStarted
	}
	process := newProcess(record, nil)
	process.finish(readExit(c.config.Key, record))
	return process, nil
}

// Close leaves running processes to the keeper. Their Exits are not to be used.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link != nil {
		c.link.conn.Close()
	}
}

// attach makes sure of a link to the keeper, if there is a keeper.
func (c *Client) attach() error {
	if c.link != nil && c.link.alive() {
		return nil
	}
	conn, err := unixsocket.Dial(c.config.Socket)
	if err == nil {
		err = c.greet(conn)
	}
	if isAbsent(err) {
		return errNoKeeper
	}
	return err
}

// isAbsent reports whether an error in connecting means that there is no keeper.
// One that is just leaving drops the connection.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, io.EOF)
}

// Retire has any keeper at a socket start no more programs. It stays for the
// daemons that print to it. While it has a program running, the error is ErrBusy.
func Retire(socket string) error {
	var hello *keeperv1.Hello
	conn, err := unixsocket.Dial(socket)
	if err == nil {
		defer conn.Close()
		hello, err = readHello(conn, bufio.NewReader(conn))
	}
	switch {
	case isAbsent(err):
		return nil
	case err != nil:
		return err
	case len(hello.GetRecords()) > 0:
		return ErrBusy
	}
	return os.Remove(socket)
}

// launch starts a keeper. The socket is made and connected to beforehand, so
// there is nothing to wait for, and the keeper learns if this process dies.
func (c *Client) launch() error {
	listener, err := unixsocket.Listen(c.config.Socket)
	if err != nil {
		return err
	}
	socket, err := listener.File()
	listener.Close()
	if err != nil {
		return err
	}
	conn, err := unixsocket.Dial(c.config.Socket)
	if err != nil {
		return errors.Join(err, socket.Close())
	}
	if err := errors.Join(c.spawn(socket), socket.Close()); err != nil {
		return errors.Join(err, conn.Close())
	}
	if err := c.greet(conn); err != nil {
		return fmt.Errorf("%s did not answer: %w", c.config.Command[0], err)
	}
	return nil
}

func (c *Client) spawn(socket *os.File) (err error) {
	command := exec.Command(c.config.Command[0], append(slices.Clone(c.config.Command[1:]), c.config.KeyFile)...)
	if command.Path, err = filepath.Abs(command.Path); err != nil {
		return err
	}
	command.Dir = "/"
	command.Env = []string{}
	command.ExtraFiles = []*os.File{socket}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return err
	}
	go func() { _ = command.Wait() }()
	return nil
}

func (c *Client) greet(conn net.Conn) error {
	reader := bufio.NewReader(conn)
	hello, err := readHello(conn, reader)
	if err != nil {
		conn.Close()
		return err
	}
	c.link = &link{conn: conn, key: c.config.Key, processes: map[string]*Process{}}
	for _, record := range hello.GetRecords() {
		c.link.track(record)
	}
	go c.link.listen(reader)
	return nil
}

func readHello(conn net.Conn, reader *bufio.Reader) (*keeperv1.Hello, error) {
	hello := &keeperv1.Hello{}
	return hello, errors.Join(conn.SetReadDeadline(time.Now().Add(helloTimeout)), receive(reader, hello), conn.SetReadDeadline(time.Time{}))
}
