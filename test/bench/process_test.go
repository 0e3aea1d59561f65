//go:build e2e

package bench_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/test/harness"
)

// memory returns, in MB, a field of one of a live process's files under /proc.
func memory(b *testing.B, pid int, file, field string) float64 {
	b.Helper()
	_, rest, _ := strings.Cut(harness.Read(b, fmt.Sprintf("/proc/%d/%s", pid, file)), "\n"+field+":")
	return number(b, strings.Fields(rest)[0]) * 1024 / 1e6
}

// cpuTime returns what a live process has used so far.
func cpuTime(b *testing.B, pid int) time.Duration {
	b.Helper()
	// proc_pid_stat(5): utime and stime, counted from the field after the program's name.
	const user, system, tick = 11, 12, 10 * time.Millisecond
	stat := harness.Read(b, fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	return time.Duration(number(b, fields[user])+number(b, fields[system])) * tick
}

func number(b *testing.B, text string) float64 {
	b.Helper()
	n, err := strconv.ParseFloat(text, 64)
	harness.Check(b, err)
	return n
}
