package keeper

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
)

// family is a program with all that it has started: the members of its session,
// and their descendants. Its process group is not enough, as timeout(1), sudo and
// setsid leave that. Each member is held by a pidfd, so that a later signal cannot
// reach a stranger with the same id.
type family struct {
	leader  int
	members map[int]*os.Process
}

func newFamily(leader int) *family { return &family{leader, map[int]*os.Process{}} }

// signal reaches the present members, and the earlier ones that have since lost their parent.
func (f *family) signal(signals ...syscall.Signal) {
	f.gather()
	for _, signal := range signals {
		// Unlike a search, this cannot miss a child that is forked meanwhile.
		_ = syscall.Kill(-f.leader, signal)
		for pid, member := range f.members {
			if group, _ := syscall.Getpgid(pid); group != f.leader {
				_ = member.Signal(signal)
			}
		}
	}
}

func (f *family) gather() {
	children := map[int][]int{}
	var found []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		parent, session := lineage(pid)
		if member := f.members[pid]; session == f.leader || member != nil && member.Signal(syscall.Signal(0)) == nil {
			found = append(found, pid)
		} else {
			children[parent] = append(children[parent], pid)
		}
	}
	for len(found) > 0 {
		pid := found[0]
		found = append(found[1:], children[pid]...)
		if f.members[pid] == nil {
			f.members[pid], _ = os.FindProcess(pid) // It never fails on Unix.
		}
	}
}

func (f *family) release() {
	for _, member := range f.members {
		_ = member.Release()
	}
}

// lineage returns zeros for a process that has gone.
func lineage(pid int) (parent, session int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// proc_pid_stat(5): these follow the program's name, which may hold anything.
	var state string
	var group int
	_, _ = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &group, &session)
	return parent, session
}
