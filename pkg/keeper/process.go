package keeper

import (
	"errors"
	"io"
	"io/fs"
	"os"

	keeperv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/keeper/v1"
)

// Process is a program that a keeper runs, or ran.
type Process struct {
	record  string
	link    *link // nil if no keeper holds the process
	printed chan struct{}
	done    chan struct{}
	exit    *keeperv1.Exit
}

func newProcess(record string, l *link) *Process {
	return &Process{record: record, link: l, printed: make(chan struct{}, 1), done: make(chan struct{})}
}

// finish keeps the first end that it is told of. One goroutine calls it.
func (p *Process) finish(exit *keeperv1.Exit) {
	if p.exit == nil {
		p.exit = exit
		close(p.done)
	}
}

// Printed receives when there may be more output.
func (p *Process) Printed() <-chan struct{} { return p.printed }

// Done is closed when the process has ended and all its output can be read.
func (p *Process) Done() <-chan struct{} { return p.done }

// Exit waits for the process to end.
func (p *Process) Exit() *keeperv1.Exit {
	<-p.done
	return p.exit
}

// Output returns up to limit bytes of masked output, from offset on.
func (p *Process) Output(offset int64, limit int) ([]byte, error) {
	file, err := os.Open(p.record + outputSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, offset, int64(limit)))
}

// Stop asks for the program, and all that it has started, to be ended.
func (p *Process) Stop() {
	if p.link != nil {
		// If the keeper has gone, the link finishes the process.
		_ = p.link.send(&keeperv1.Request{Record: p.record, Kind: &keeperv1.Request_Stop{Stop: true}})
	}
}

// Release discards the output and the end of a process that is done.
func (p *Process) Release() error {
	if p.link != nil {
		p.link.forget(p.record)
		// If the keeper has gone, it holds nothing.
		_ = p.link.send(&keeperv1.Request{Record: p.record, Kind: &keeperv1.Request_Release{Release: true}})
	}
	for _, suffix := range []string{outputSuffix, exitSuffix} {
		if err := os.Remove(p.record + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
