//go:build e2e

package cluster

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// The events of a record. Scripts write the first two, and the test the others.
const (
	began = "began"
	ended = "ended"
	// requested comes before a command, and accepted and finished are what Tutti said of a workflow.
	requested = "requested"
	accepted  = "accepted"
	finished  = "finished"
	// settled is a resume of an unknown step.
	settled = "settled"
	// crashed is the death of a host, with its agent, its keeper and its script.
	crashed = "crashed"
)

// record is a line of the one file that every container appends to, so the order
// of the lines is the order in which things happened.
type record struct {
	time              time.Time
	event, deployment string
	// what is an operation, a workflow or a host.
	what string
}

// recordFile is the path of the records.
type recordFile string

func (f recordFile) add(event, deployment, what string) error {
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = fmt.Fprintln(file, time.Now().UnixMicro(), event, deployment, what)
	return err
}

func (f recordFile) read() (records []record, err error) {
	content, err := os.ReadFile(string(f))
	for line := range strings.Lines(string(content)) {
		if !strings.HasSuffix(line, "\n") {
			break // It is being written.
		}
		fields := strings.Fields(line)
		if len(fields) != 4 {
			return nil, fmt.Errorf("%q is no record", line)
		}
		micros, err := strconv.ParseInt(fields[0], 10, 64)
		if err != nil {
			return nil, err
		}
		records = append(records, record{time.UnixMicro(micros), fields[1], fields[2], fields[3]})
	}
	return records, err
}

// wentOn returns when a deployment first began an operation that waited for one
// which ended after a moment. Only an owner that writes after that moment can
// bring this about.
func wentOn(records []record, deployment string, after time.Time) (time.Time, bool) {
	reported := false
	for _, r := range records {
		switch {
		case r.deployment != deployment:
		case r.event == ended && r.time.After(after):
			reported = true
		case r.event == began && reported:
			return r.time, true
		}
	}
	return time.Time{}, false
}
