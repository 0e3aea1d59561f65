package harness

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Resident is a live process of a sandbox, however it was started.
type Resident struct {
	PID       int
	Arguments []string
}

// Residents returns the sandbox's live processes: commands, keepers, scripts
// and whatever those left running.
func (s *Sandbox) Residents() []Resident {
	s.tb.Helper()
	entries, err := os.ReadDir("/proc")
	Check(s.tb, err)
	inside := func(path string) bool { return strings.HasPrefix(path, s.Dir+"/") }
	var residents []Resident
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// Tutti passes HOME on to scripts, so even a daemon that has left its parent
		// has it. A keeper has no environment, but its arguments name its files.
		arguments := readStrings(pid, "cmdline")
		if slices.Contains(readStrings(pid, "environ"), "HOME="+s.Dir) || slices.ContainsFunc(arguments[1:], inside) {
			residents = append(residents, Resident{pid, arguments})
		}
	}
	return residents
}

// Socket is a TCP or UDP socket.
type Socket struct {
	Protocol  string
	Listening bool
}

// NetworkSockets returns the TCP and UDP sockets that a process holds.
func NetworkSockets(pid int) []Socket {
	held := map[string]bool{}
	descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%s", pid, descriptor.Name()))
		held[target] = true
	}
	// The tables' columns and states are those of proc_net(5).
	const stateColumn, inodeColumn, listen = 3, 9, "0A"
	var sockets []Socket
	for _, protocol := range []string{"tcp", "tcp6", "udp", "udp6"} {
		for line := range strings.Lines(readProc(pid, "net/"+protocol)) {
			if fields := strings.Fields(line); len(fields) > inodeColumn && held["socket:["+fields[inodeColumn]+"]"] {
				sockets = append(sockets, Socket{protocol, fields[stateColumn] == listen})
			}
		}
	}
	return sockets
}

func readStrings(pid int, file string) []string {
	return strings.Split(strings.TrimSuffix(readProc(pid, file), "\x00"), "\x00")
}

// readProc gives "" for a process that has exited, or is another user's.
func readProc(pid int, file string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	return string(content)
}
