// Package keeper runs programs on an agent's behalf, in a process that outlives
// the agent.
//
// The keeper starts each program in a session of its own, holds its pipe,
// masks secrets before it writes the output, and records how the program ended.
// An agent talks to it through a Client, and a restarted agent finds there what
// its predecessor started. The keeper exits once its agent is gone and the last
// pipe has closed.
package keeper

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	keeperv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/keeper/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

// listenerFD is where a Client puts the socket when it starts a keeper.
const listenerFD = 3

// Main is the keeper process. Its one argument is the path of the key that
// seals its records. It returns the exit status.
func Main(args []string) int {
	if len(args) != 1 {
		fmt.Fprintln(os.Stderr, "the keeper is started by an agent, not by hand")
		return 2
	}
	if err := run(args[0]); err != nil {
		fmt.Fprintln(os.Stderr, "keeper:", err)
		return 1
	}
	return 0
}

func run(keyFile string) error {
	// The main thread never ends, so no job may have it: see memoryFile.path.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// The keeper mostly waits, and more processors would only wake each other.
	runtime.GOMAXPROCS(1)
	// Programs inherit a signal that is ignored, as under nohup, but not a handler.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT)

	key, err := seal.Load(keyFile)
	if err != nil {
		return err
	}
	socket := os.NewFile(listenerFD, "socket")
	listener, err := net.FileListener(socket)
	if err := errors.Join(err, socket.Close()); err != nil {
		return err
	}
	if err := closeInherited(); err != nil {
		return err
	}
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	k := &keeper{key: key, null: null, listener: listener, jobs: map[string]*job{}}
	// Not on this goroutine: each wake of a locked one is a hand-over between threads.
	var accepting sync.WaitGroup
	accepting.Go(k.accept)
	accepting.Wait()
	return nil
}

// accept takes one connection at a time: an agent's Hello must reflect every
// request that its predecessor sent.
func (k *keeper) accept() {
	for {
		conn, err := k.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			k.serve(conn)
		}
	}
}

// closeInherited lets go of the pipes and locks that the agent's own parent
// passed down. They are the descriptors that survive an exec.
func closeInherited() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > unix.Stderr && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
	return err
}

type keeper struct {
	key      *seal.Key
	null     *os.File
	listener net.Listener

	mu      sync.Mutex
	jobs    map[string]*job // running, or ended and neither released nor on disk
	pipes   int             // jobs whose output somebody may still write to
	agent   *attachment     // nil while there is none
	leaving bool
}

// attachment holds the news for an agent. News is merged rather than queued, so
// a suspended agent holds up no program.
type attachment struct {
	changed map[string]*job
	wake    chan struct{}
}

func (k *keeper) serve(conn net.Conn) {
	defer conn.Close()
	agent := &attachment{changed: map[string]*job{}, wake: make(chan struct{}, 1)}
	k.mu.Lock()
	if k.leaving {
		k.mu.Unlock()
		return
	}
	k.agent = agent
	hello := &keeperv1.Hello{Records: slices.Collect(maps.Keys(k.jobs))}
	for _, j := range k.jobs {
		k.announce(j)
	}
	k.mu.Unlock()
	go k.inform(conn, agent, hello)

	for reader := bufio.NewReader(conn); ; {
		var request keeperv1.Request
		if receive(reader, &request) != nil {
			break
		}
		k.handle(&request)
	}

	k.mu.Lock()
	defer k.mu.Unlock()
	k.agent = nil
	close(agent.wake)
	for _, j := range k.jobs {
		if j.exit != nil {
			k.store(j)
		}
	}
	k.leaveIfIdle()
}

func (k *keeper) inform(conn net.Conn, agent *attachment, hello *keeperv1.Hello) {
	if send(conn, hello) != nil {
		return
	}
	for range agent.wake {
		var events []*keeperv1.Event
		k.mu.Lock()
		for _, j := range agent.changed {
			events = append(events, &keeperv1.Event{Record: j.record, Exit: j.exit})
		}
		clear(agent.changed)
		k.mu.Unlock()
		for _, event := range events {
			if send(conn, event) != nil {
				return
			}
		}
	}
}

func (k *keeper) handle(request *keeperv1.Request) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch j := k.jobs[request.GetRecord()]; {
	case j == nil && request.GetStart() != nil:
		j = newJob(request.GetRecord())
		k.jobs[j.record] = j
		k.pipes++
		go k.keep(j, request.GetStart())
	case j != nil && request.GetStop():
		nudge(j.stop)
	case j != nil && request.GetRelease():
		delete(k.jobs, j.record)
	}
}

// keep sees a job through to its end, and then waits for its pipe to close.
func (k *keeper) keep(j *job, command *keeperv1.Command) {
	ended := make(chan *keeperv1.Exit)
	go func() {
		runtime.LockOSThread() // and so the thread ends with this goroutine
		ended <- j.run(command, k.null, func() {
			k.mu.Lock()
			defer k.mu.Unlock()
			k.announce(j)
		})
	}()
	exit := <-ended

	k.mu.Lock()
	j.exit = exit
	k.announce(j)
	if k.agent == nil {
		k.store(j)
	}
	k.mu.Unlock()

	<-j.pipeClosed
	k.mu.Lock()
	defer k.mu.Unlock()
	k.pipes--
	k.leaveIfIdle()
}

func (k *keeper) announce(j *job) {
	if k.agent != nil {
		k.agent.changed[j.record] = j
		nudge(k.agent.wake)
	}
}

// store moves an Exit to disk, which is needed only when there is no agent to
// journal it. If the disk is full the keeper holds on to it, and stays. If the
// directory has been removed, nobody wants it.
func (k *keeper) store(j *job) {
	if err := writeExit(k.key, j.record, j.exit); err == nil || errors.Is(err, fs.ErrNotExist) {
		delete(k.jobs, j.record)
	}
}

func (k *keeper) leaveIfIdle() {
	if k.agent == nil && len(k.jobs) == 0 && k.pipes == 0 {
		k.leaving = true
		k.listener.Close()
	}
}

// nudge wakes the reader of a channel with a buffer of one.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
