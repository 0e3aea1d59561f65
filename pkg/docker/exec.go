package docker

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"time"
)

// exitPoll is how often an exec whose output has ended is asked for its status.
const exitPoll = 10 * time.Millisecond

// Exec is a command to run in a container.
type Exec struct {
	Cmd  []string
	User string `json:",omitempty"`
	// Stdin may be nil. The command sees no end of it, so it must know how much to read.
	Stdin io.Reader `json:"-"`
	// Nil discards.
	Stdout, Stderr io.Writer `json:"-"`
}

// Exec runs a command in a running container, and returns its exit status. The
// engine cannot end a command: if ctx ends first, it goes on.
func (c *Client) Exec(ctx context.Context, id string, exec Exec) (int, error) {
	var created struct{ ID string }
	if err := c.call(ctx, http.MethodPost, "/containers/"+id+"/exec", nil, struct {
		Exec
		AttachStdin, AttachStdout, AttachStderr bool
	}{exec, exec.Stdin != nil, true, true}, &created); err != nil {
		return 0, err
	}
	upgrade := http.Header{"Connection": {"Upgrade"}, "Upgrade": {"tcp"}}
	stream, err := c.open(ctx, http.MethodPost, "/exec/"+created.ID+"/start", nil, struct{}{}, upgrade)
	if err != nil {
		return 0, err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { stream.Close() })()
	if input, ok := stream.(io.Writer); ok && exec.Stdin != nil {
		// A command need not read all its input.
		go func() { _, _ = io.Copy(input, exec.Stdin) }()
	}
	if err := demultiplex(stream, exec.Stdout, exec.Stderr); err != nil {
		return 0, errors.Join(ctx.Err(), err)
	}
	for {
		state, err := get[struct{ ExitCode *int }](ctx, c, "/exec/"+created.ID+"/json", nil)
		if err != nil {
			return 0, err
		}
		if state.ExitCode != nil {
			return *state.ExitCode, nil
		}
		time.Sleep(exitPoll)
	}
}

// demultiplex splits a stream of frames, each headed by its stream's number and its size.
func demultiplex(stream io.Reader, stdout, stderr io.Writer) error {
	for {
		var header [8]byte
		if _, err := io.ReadFull(stream, header[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		to := stderr
		if header[0] == 1 {
			to = stdout
		}
		if to == nil {
			to = io.Discard
		}
		if _, err := io.CopyN(to, stream, int64(binary.BigEndian.Uint32(header[4:]))); err != nil {
			return err
		}
	}
}
