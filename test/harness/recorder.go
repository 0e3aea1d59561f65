package harness

import (
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

//go:embed recorder.sh
var recorderScript []byte

// Recorder is the scripts' own account of a run, which owes nothing to Tutti's.
// It also lets a test hold a script, or make it fail, just after it begins.
//
// A script is named by its path within the instrumented folder, without ".sh".
// It prints "NAME: begin" and "NAME: end".
type Recorder struct {
	tb  testing.TB
	dir string
}

// Record instruments every shell script under a folder of the sandbox.
func (s *Sandbox) Record(folder string) *Recorder {
	s.tb.Helper()
	records := filepath.Join("records", folder)
	script := filepath.Join(s.Dir, records, "recorder.sh")
	scripts := os.DirFS(filepath.Join(s.Dir, folder))
	Check(s.tb, fs.WalkDir(scripts, ".", func(path string, _ fs.DirEntry, err error) error {
		name, isScript := strings.CutSuffix(path, ".sh")
		if err != nil || !isScript {
			return err
		}
		body, err := fs.ReadFile(scripts, path)
		s.Write(filepath.Join(folder, path), fmt.Appendf(nil,
			"#!/usr/bin/env bash\nbash '%[1]s' begin '%[2]s' || exit\n%[3]s\nbash '%[1]s' end '%[2]s'\n", script, name, body))
		return err
	}))
	// Written last, the recorder cannot be among the scripts that call it.
	s.Write(filepath.Join(records, "recorder.sh"), recorderScript)
	s.Write(filepath.Join(records, "journal"), nil)
	return &Recorder{s.tb, filepath.Dir(script)}
}

// Hold makes a script wait, once it has begun, until release is called.
func (r *Recorder) Hold(script string) (release func()) { return r.flag(script, "hold") }

// Fail makes a script print "NAME: failing on request" and exit with status 3,
// until mend is called.
func (r *Recorder) Fail(script string) (mend func()) { return r.flag(script, "fail") }

func (r *Recorder) flag(script, kind string) (lower func()) {
	Check(r.tb, os.WriteFile(r.file(script, kind), nil, 0o600))
	return func() { Check(r.tb, os.Remove(r.file(script, kind))) }
}

func (r *Recorder) file(script, kind string) string {
	return filepath.Join(r.dir, strings.ReplaceAll(script, "/", ".")+"."+kind)
}

// Journal returns "begin NAME" and "end NAME" for each script, as they happened.
func (r *Recorder) Journal() []string {
	r.tb.Helper()
	return strings.FieldsFunc(Read(r.tb, filepath.Join(r.dir, "journal")), func(c rune) bool { return c == '\n' })
}

// Clear empties the journal, so that what follows is judged by itself.
func (r *Recorder) Clear() { Check(r.tb, os.Truncate(filepath.Join(r.dir, "journal"), 0)) }

// Await waits until the journal has an entry.
func (r *Recorder) Await(entry string) {
	r.tb.Helper()
	Eventually(r.tb, fmt.Sprintf("the record %q", entry), func() bool { return slices.Contains(r.Journal(), entry) })
}

// Begun returns the scripts that have begun, in order, with any repeats.
func (r *Recorder) Begun() []string {
	r.tb.Helper()
	var scripts []string
	for _, entry := range r.Journal() {
		if script, ok := strings.CutPrefix(entry, "begin "); ok {
			scripts = append(scripts, script)
		}
	}
	return scripts
}

// Ran fails the test unless exactly these scripts have begun, each as often as
// it is listed, in any order.
func (r *Recorder) Ran(scripts ...string) {
	r.tb.Helper()
	if diff := cmp.Diff(scripts, r.Begun(), cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
		r.tb.Errorf("the scripts that ran (-want +got):\n%s", diff)
	}
}

// InOrder fails the test unless each script ended before the next first began.
func (r *Recorder) InOrder(scripts ...string) {
	r.tb.Helper()
	journal := r.Journal()
	for i, later := range scripts[1:] {
		ended, began := slices.Index(journal, "end "+scripts[i]), slices.Index(journal, "begin "+later)
		if ended < 0 || began < ended {
			r.tb.Errorf("want %s to end before %s begins, in %q", scripts[i], later, journal)
		}
	}
}

// Environment returns the variables that a script last began with.
func (r *Recorder) Environment(script string) map[string]string {
	r.tb.Helper()
	variables := map[string]string{}
	for entry := range strings.SplitSeq(Read(r.tb, r.file(script, "env")), "\x00") {
		if name, value, ok := strings.Cut(entry, "="); ok {
			variables[name] = value
		}
	}
	return variables
}
