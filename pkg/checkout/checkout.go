// Package checkout keeps one working directory at the package files of the
// revision whose tasks are in it, and leaves alone what scripts make there.
//
// A file is touched only where two revisions differ in it. After the tasks of an
// earlier revision, the directory is again as the newest left it.
//
// A checkout's home holds:
//
//	work/      the working directory
//	files.json the record of which package files are in it
//	drafts/    files on their way in
//	aside/     what an earlier revision has displaced
package checkout

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	workDir   = "work"
	draftsDir = "drafts"
	asideDir  = "aside"
)

// ErrLeftOut is what a Request's Write returns for a file that is to be absent.
var ErrLeftOut = errors.New("the file is left out")

// Adapt makes a file in a working directory fit for use. It may be called for the
// same file again.
type Adapt func(directory, name string) error

// Request says what a task must find in the directory.
type Request struct {
	// Queue tells apart the manifests of one revision. The directory holds them all.
	Queue    string
	Revision uint32
	// Manifest is a name for what Files returns.
	Manifest string
	Files    func(context.Context) ([]*modelv1.File, error)
	// Write gives the content of one of the files.
	Write func(context.Context, *modelv1.File, io.Writer) error
}

// Checkout is safe for concurrent use. There must be only one for a home.
type Checkout struct {
	home  string
	adapt Adapt

	// turn is full while a task enters or the files move. It guards record.
	turn   chan struct{}
	record *record

	mu     sync.Mutex
	inside map[string]bool
	// emptied receives when the last task leaves.
	emptied chan struct{}
	// atNewest is set if the files are known to be the newest revision's.
	atNewest bool
}

// New returns the checkout in a home, which is made on first need.
func New(home string, adapt Adapt) *Checkout {
	return &Checkout{
		home: home, adapt: adapt,
		turn: make(chan struct{}, 1), inside: map[string]bool{}, emptied: make(chan struct{}, 1),
	}
}

// Directory returns the working directory's path.
func (c *Checkout) Directory() string { return filepath.Join(c.home, workDir) }

// Enter gives the directory a task's files, and keeps them so until Leave. It
// first waits for the tasks that need other files. Leave must follow an error too.
func (c *Checkout) Enter(ctx context.Context, task string, request Request) error {
	c.exit(task) // or a repeated Enter could wait for itself
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := c.load(); err != nil {
		return err
	}
	if !c.record.present().serves(request) {
		if err := c.switchFor(ctx, request); err != nil {
			return err
		}
	}
	c.Stay(task)
	return nil
}

func (c *Checkout) switchFor(ctx context.Context, request Request) error {
	files, err := request.Files(ctx)
	if err != nil {
		return err
	}
	present, base := c.record.present(), c.record.Newest
	if present.Revision == request.Revision && !present.Unsettled {
		base = present
	}
	target, err := base.with(request, files)
	if err != nil {
		return err
	}
	paths := differences(present, target)
	earlier := request.Revision < c.record.Newest.Revision
	if earlier && len(paths) == 0 {
		return nil
	}
	if disturbs(present, target, paths) {
		if err := c.awaitEmpty(ctx); err != nil {
			return err
		}
	}
	return c.move(ctx, target, earlier, request.Write)
}

// Stay counts in a task that entered under an earlier process, and is still running.
func (c *Checkout) Stay(task string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inside[task] = true
}

// Leave lets a task out, if it is in. The last returns the directory to the newest revision.
func (c *Checkout) Leave(task string) error {
	if c.exit(task); !c.isEmpty() || c.AtNewest() {
		return nil
	}
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	if err := c.load(); err != nil || !c.isEmpty() || c.AtNewest() {
		return err
	}
	// All that is needed has been put aside.
	return c.move(context.Background(), c.record.Newest, false, nil)
}

// AtNewest reports whether the directory is known to have the newest revision's files.
func (c *Checkout) AtNewest() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.atNewest
}

func (c *Checkout) exit(task string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if delete(c.inside, task); len(c.inside) == 0 {
		select {
		case c.emptied <- struct{}{}:
		default:
		}
	}
}

func (c *Checkout) isEmpty() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.inside) == 0
}

// awaitEmpty needs the turn, so that later tasks cannot keep it waiting for ever.
func (c *Checkout) awaitEmpty(ctx context.Context) error {
	for !c.isEmpty() {
		select {
		case <-c.emptied:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
