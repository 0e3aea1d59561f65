package uplink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/durable"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

// ErrUpgraded means that the program's file has been replaced, and is to be executed.
var ErrUpgraded = errors.New("the program has been upgraded")

// Banner starts what an agent's program prints for --version.
const Banner = "tutti-agent "

// digestOfSelf reads the program that runs, even if its path has since been given to another.
func digestOfSelf() (string, error) {
	file, err := os.Open("/proc/self/exe")
	if err != nil {
		return "", err
	}
	defer file.Close()
	hasher := digest.NewHasher()
	_, err = io.Copy(hasher, file)
	return hasher.Digest(), err
}

// upgrade reports whether it has replaced the program. The orchestrator is told why not.
func (u *Uplink) upgrade(ctx context.Context, upgrade *fleetv1.Upgrade) bool {
	if upgrade.GetProgram() == u.program || upgrade.GetId() == u.profile().GetFailedUpgrade() {
		return false
	}
	err := u.replaceProgram(ctx, upgrade.GetProgram())
	if fault.Passing(err) {
		// The order stands until it is answered, and a stream that goes on does not repeat it.
		if pause.For(ctx, retryPause/2+rand.N(retryPause)) {
			u.order(upgrade)
		}
	} else if err != nil {
		u.config.Log.Error("cannot upgrade", "error", err)
		u.mu.Lock()
		u.failedUpgrade, u.failure = upgrade.GetId(), strings.ToValidUTF8(err.Error(), "\ufffd")
		stream := u.stream
		u.mu.Unlock()
		stream.resendProfile()
	}
	return err == nil
}

// order has Run take up an upgrade, unless another is waiting.
func (u *Uplink) order(upgrade *fleetv1.Upgrade) {
	select {
	case u.ordered <- upgrade:
	default:
	}
}

// replaceProgram leaves the present program in place until the new one is whole and has run.
func (u *Uplink) replaceProgram(ctx context.Context, program string) error {
	draft := u.config.Program + ".upgrade"
	defer os.Remove(draft)
	err := durable.Replace(draft, func(to io.Writer) error { return u.fetch(ctx, program, to) })
	if errors.As(err, new(*fs.PathError)) {
		return fmt.Errorf("cannot write beside the program: %w", err)
	}
	if err != nil {
		return err
	}
	if err := os.Chmod(draft, 0o755); err != nil {
		return err
	}
	if err := tryOut(ctx, draft); err != nil {
		return err
	}
	return os.Rename(draft, u.config.Program)
}

// fetch writes the program that has a digest, and fails if what came is another.
func (u *Uplink) fetch(ctx context.Context, program string, to io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	hasher := digest.NewHasher()
	to = io.MultiWriter(to, hasher)
	stream, err := u.Client().Fetch(ctx, &agentv1.FetchRequest{Digest: program})
	for err == nil {
		var chunk *agentv1.FetchResponse
		if chunk, err = stream.Recv(); err == nil {
			_, err = to.Write(chunk.GetData())
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if hasher.Digest() != program {
		return fmt.Errorf("the new program has the digest %s, not %s", hasher.Digest(), program)
	}
	return nil
}

// tryOut also shows that the program understands this agent's flags.
func tryOut(ctx context.Context, program string) error {
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for {
		command := exec.CommandContext(limited, program, append([]string{"--version"}, os.Args[1:]...)...)
		command.WaitDelay = retryPause
		output, err := command.Output()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, syscall.ETXTBSY) && pause.For(limited, retryPause/10):
			// A child that was forked while the file was being written still holds it.
		case err != nil:
			return errors.New("the new program does not run here: " + err.Error())
		case !bytes.HasPrefix(output, []byte(Banner)):
			return errors.New("the new program is not tutti-agent")
		default:
			return nil
		}
	}
}
