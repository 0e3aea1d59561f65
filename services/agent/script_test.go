package agent_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	r := running(t)
	for _, c := range []struct{ name, script, ending, output string }{
		{"empty", "", "succeeded", ""},
		{"no shebang is bash", "echo ${BASH_VERSION:+bash}", "succeeded", "bash\n"},
		{"streams in order", "echo a; echo b >&2; echo c >/dev/stderr; printf d; exit 3", "failed: exit status 3", "a\nb\nc\nd"},
		{"flag", "#!/bin/bash -e\nfalse\necho on", "failed: exit status 1", ""},
		{"several flags", "#! /bin/bash -u -o pipefail\nfalse | true", "failed: exit status 1", ""},
		{"env", "#!/usr/bin/env bash\necho ${BASH_VERSION:+bash}", "succeeded", "bash\n"},
		{"env -S", "#!/usr/bin/env -S bash -e\nfalse\necho on", "failed: exit status 1", ""},
		{"env with a variable", "#!/usr/bin/env -S A=1 bash\necho $A", "succeeded", "1\n"},
		{"closing dash", "#!/bin/sh -\necho $#", "succeeded", "0\n"},
		{"not a shell", "#!/bin/cat\ntext", "succeeded", "#!/bin/cat\ntext"},
		{"empty input", "cat; read -r x || echo end", "succeeded", "end\n"},
		{"signal", "kill -9 $$", "failed: killed by signal 9 (killed)", ""},
		{"CRLF", "#!/bin/sh -e\r\nif true; then\r\n  echo a\r\nfi\r\n", "succeeded", "a\n"},
		{"byte-order mark", "\ufeff#!/bin/bash -e\r\necho a\r\nfalse\r\necho b", "failed: exit status 1", "a\n"},
		{"carriage return as data", "#!/bin/sh\ncat <<E\na\r\nE\n", "succeeded", "a\r\n"},
		{"output through a filter", "exec > >(cat); echo a; exec >&-; wait $!", "succeeded", "a\n"},
		{"only three descriptors", "#!/bin/sh\nfor n in 3 4 5 6 7 8 9; do [ ! -e /proc/$$/fd/$n ] || echo $n; done", "succeeded", ""},
		{
			"missing interpreter", "#!/usr/bin/env no-such-shell\n",
			`failed before the start: the script's interpreter "no-such-shell" is not installed on this host`, "",
		},
	} {
		// The hook that reads outputs must change nothing.
		for _, outputs := range [][]string{nil, {"OUT"}} {
			task := r.task(c.script)
			task.Outputs = outputs
			got := r.run(task)
			equal(t, c.name, got.ending(), c.ending)
			equal(t, c.name, string(got.output), c.output)
			equal(t, c.name+": tail", string(got.result.GetTail()), c.output)
		}
	}
}

func TestASourcedNeighbourMayHaveCRLF(t *testing.T) {
	t.Parallel()
	r := running(t)
	task := r.task("")
	task.File = "install"
	task.Manifest = r.manifest("install", ". ./lib.sh\r\necho $a; cat data\r\n", "lib.sh", "\ufeffa=1\r\n", "data", "kept\r\n")
	equal(t, "output", string(r.run(task).output), "1\nkept\r\n")
}

func TestEnvironment(t *testing.T) {
	t.Setenv("AGENT_ONLY", "1")
	t.Setenv("https_proxy", "http://127.0.0.1:1")
	r := running(t)
	task := r.task(`cat /proc/$$/environ; printf '%s\0' "cwd=$PWD" "zero=$0"`)
	task.Artifacts = map[string]string{"war": "files/a.war"}
	task.Inputs = map[string]*modelv1.Value{
		"text": value.Text("$(touch x) 'a'\n"), "port": value.Int(80), "list": value.List(value.Text("a"), value.Bool(true)), "null": value.Null(),
	}
	got := map[string]string{}
	for pair := range strings.SplitSeq(strings.TrimSuffix(string(r.run(task).output), "\x00"), "\x00") {
		name, text, _ := strings.Cut(pair, "=")
		got[name] = text
	}
	for name, want := range map[string]string{
		"text": "$(touch x) 'a'\n", "port": "80", "list": `["a",true]`, "war": filepath.Join(r.work, "files/a.war"),
		"https_proxy": "http://127.0.0.1:1", "PATH": os.Getenv("PATH"), "cwd": r.work, "zero": filepath.Join(r.work, task.GetFile()),
	} {
		equal(t, name, got[name], want)
		delete(got, name)
	}
	maps.DeleteFunc(got, func(name, _ string) bool { return strings.HasSuffix(strings.ToLower(name), "_proxy") })
	equal(t, "other variables", strings.Join(slices.Sorted(maps.Keys(got)), " "), "HOME LANG TUTTI_OUTPUTS")
}

func TestFailuresBeforeTheStart(t *testing.T) {
	t.Parallel()
	r := running(t)
	input := func(name, text string) func(*modelv1.Task) {
		return func(task *modelv1.Task) { task.Inputs = map[string]*modelv1.Value{name: value.Text(text)} }
	}
	damaged := r.manifest("a.txt", "right")
	r.update(func() { r.blobs[digest.Of([]byte("right"))] = []byte("wrong") })
	for cause, change := range map[string]func(*modelv1.Task){
		`the input "a" holds a NUL byte`:                 input("a", "x\x00y"),
		`the input "a" is too large`:                     input("a", strings.Repeat("x", 128<<10-2)),
		`"a=b" cannot be the name`:                       input("a=b", ""),
		`has no runner "cobol"`:                          func(task *modelv1.Task) { task.Runner = "cobol" },
		`cannot read the script`:                         func(task *modelv1.Task) { task.File = "../../../key" },
		`cannot fetch the list of files: not found`:      func(task *modelv1.Task) { task.Manifest = digest.Of([]byte("?")) },
		`"a.txt": the content does not match its digest`: func(task *modelv1.Task) { task.Manifest = damaged },
		`the path "../a" leaves the working directory`:   func(task *modelv1.Task) { task.Manifest = r.manifest("../a", "") },
		`the inputs are together too large for the environment`: func(task *modelv1.Task) {
			task.Inputs = map[string]*modelv1.Value{}
			for i := range 70 {
				task.Inputs[fmt.Sprint("v", i)] = value.Text(strings.Repeat("x", 100<<10))
			}
		},
	} {
		task := r.task("echo ran")
		change(task)
		if got := r.run(task).ending(); !strings.HasPrefix(got, "failed before the start: ") || !strings.Contains(got, cause) {
			t.Errorf("got %q, want a failure before the start with %q", got, cause)
		}
	}
	largest := r.task("echo ${#a}")
	input("a", strings.Repeat("x", 128<<10-3))(largest)
	equal(t, "the largest input", string(r.run(largest).output), "131069\n")
}

func TestVariablesAtExit(t *testing.T) {
	t.Parallel()
	r := running(t)
	const unset = "(unset)"
	type example struct{ script, ending, output, out string }
	portable := []example{
		{"OUT='a b\n c\n'", "succeeded", "", "a b\n c\n"},
		{"OUT=", "succeeded", "", ""},
		{"set -eu; true", "succeeded", "", unset},
		{"export OUT=1; exit 0; OUT=2", "succeeded", "", "1"},
		{"f() { OUT=1; exit; }; f", "succeeded", "", "1"},
		{"OUT=1; false", "failed: exit status 1", "", unset},
		{"set -C; cd /; IFS=:; PATH=; printf() { :; }; exec >&- 3>&- 9>&-; OUT=1", "succeeded", "", "1"},
		{"trap 'echo bye $?' EXIT; OUT=1; exit 0", "succeeded", "bye 0\n", "1"},
		{"set -e; trap 'echo bye $?' 0; (exit 4)", "failed: exit status 4", "bye 4\n", unset},
		{"trap 'true; exit' EXIT; exit 5", "failed: exit status 5", "", unset},
		{"trap 'exit 0' INT EXIT; OUT=1; exit 5", "succeeded", "", "1"},
		{"trap 'OUT=2 # late' EXIT; OUT=1", "succeeded", "", "2"},
		{"trap false EXIT; OUT=1", "succeeded", "", "1"},
		{"trap 'echo no' EXIT; trap - EXIT; OUT=1", "succeeded", "", "1"},
		{"trap 'echo no' EXIT; trap 0; OUT=1", "succeeded", "", "1"},
		{"trap -- '' EXIT; OUT=1", "succeeded", "", "1"},
		{"trap 'echo got' USR1; kill -USR1 $$; OUT=1", "succeeded", "got\n", "1"},
		{"(trap 'echo sub' EXIT; OUT=2); exec true", "succeeded", "sub\n", unset},
		{"OUT=1; case $(env) in *__tutti* | *__TUTTI* | *BASH_ENV*) env ;; esac; echo $# ${0##*.}", "succeeded", "0 sh\n", "1"},
		{"set -x; OUT=1", "succeeded", "+ OUT=1\n", "1"},
	}
	bashOnly := []example{
		{`[[ ${BASH_SOURCE[0]} == "$0" ]] && ! (return 0 2>/dev/null) && OUT=$LINENO`, "succeeded", "", "2"},
		{"trap 'echo err' ERR; false; trap - ERR; false; OUT=1", "succeeded", "err\n", "1"},
		{"set -eE; trap 'echo err' ERR; trap 'echo bye' EXIT; exit 2", "failed: exit status 2", "bye\n", unset},
		{"f() { trap 'echo left' RETURN; echo in; }; f; OUT=1", "succeeded", "in\nleft\n", "1"},
		{"trap 'echo a' EXIT; old=$(trap -p EXIT); trap 'echo b' EXIT; eval \"$old\"; OUT=1", "succeeded", "a\n", "1"},
		{"set -a; OUT=1; bash -c 'type -t trap'", "succeeded", "builtin\n", "1"},
	}
	for shebang, examples := range map[string][]example{
		"#!/bin/bash": append(bashOnly, portable...), "#!/bin/sh": portable, "#!/bin/bash --posix": portable[:len(portable)-1],
	} {
		for _, c := range examples {
			task := r.task(shebang + "\n" + c.script)
			task.Outputs = []string{"OUT", "not-a-name"}
			got, name := r.run(task), shebang+" "+c.script
			equal(t, name, got.ending(), c.ending)
			equal(t, name, strings.ReplaceAll(string(got.output), "++", "+"), c.output)
			out, ok := got.result.GetVariables()["OUT"]
			if !ok {
				out = []byte(unset)
			}
			equal(t, name+": OUT", string(out), c.out)
		}
	}
}

func TestOutputsFile(t *testing.T) {
	t.Parallel()
	r := running(t)
	got := r.run(r.task(`echo old >"$TUTTI_OUTPUTS"; echo 'a: 1' >"$TUTTI_OUTPUTS"; /bin/sh -c 'echo "b: 2" >>"$TUTTI_OUTPUTS"'`))
	equal(t, "outputs", string(got.result.GetOutputsFile()), "a: 1\nb: 2\n")

	got = r.run(r.task(`yes >"$TUTTI_OUTPUTS"; true`))
	equal(t, "a writer that never stops", got.ending(), "failed: its outputs are larger than the limit of 256 KiB")

	earlier := r.task(`echo 'a: 1' >"$stale"`)
	earlier.Inputs = map[string]*modelv1.Value{"stale": value.Text(string(r.run(r.task(`printf %s "$TUTTI_OUTPUTS"`)).output))}
	equal(t, "another task's path", r.run(earlier).ending(), "failed: exit status 1")
}

func TestSecretsAreMasked(t *testing.T) {
	t.Parallel()
	r := running(t)
	wait, release := r.gate()
	task := r.task(`printf 'ready\n%s' "${password:0:4}"; ` + wait + `; echo "${password:4}"
		echo "$login"; echo "$key" | tail -n 1; OUT=$password; set -x; : "$password"`)
	task.Outputs = []string{"OUT"}
	secret := func(text string) *modelv1.Value { return value.MarkSensitive(value.Text(text)) }
	task.Inputs = map[string]*modelv1.Value{
		"plain":    value.Text("an ordinary input"),
		"password": secret("hunter's2"),
		"key":      secret("first-line\n  second-line"),
		"login": value.Map(
			&modelv1.Entry{Key: value.Text("user"), Value: value.Text("bob")},
			&modelv1.Entry{Key: value.Text("token"), Value: secret(`to"ken\x`)}),
	}
	r.printed(r.offer(task))
	r.assertNotOnDisk("hunt")
	r.assertNotOnDisk("an ordinary input")
	r.update(func() { r.down = true })
	release()
	r.await("a report", func() bool { return r.refused > 0 })
	r.assertNotOnDisk("hunter")
	r.update(func() { r.down = false })
	got := r.end(task)
	equal(t, "output", string(got.output),
		"ready\n(sensitive)\n{\"user\":\"bob\",\"token\":\"(sensitive)\"}\n  (sensitive)\n+ : '(sensitive)'\n")
	equal(t, "OUT", string(got.result.GetVariables()["OUT"]), "hunter's2")
	r.assertNotOnDisk("hunter")
}

func TestLargeOutputIsBounded(t *testing.T) {
	t.Parallel()
	r := running(t)
	got := r.run(r.task(`echo first; yes 0123456789abcde | head -c 32000000; echo last`))
	output := string(got.output)
	if len(output) > 9<<20 || !strings.HasPrefix(output, "first\n") || !strings.HasSuffix(output, "e\nlast\n") {
		t.Errorf("%d bytes of output, from %q to %q", len(output), output[:10], output[len(output)-10:])
	}
	equal(t, "notice", strings.Contains(output, fmt.Sprintf("[tutti: %d bytes left out]", 32000011-8<<20-64<<10)), true)
	equal(t, "tail", string(got.result.GetTail()), strings.Repeat("0123456789abcde\n", 39)+"last\n")
}

func TestStopAndTimeoutEndWhatAScriptStarted(t *testing.T) {
	t.Parallel()
	r := running(t)
	polite := r.offer(r.task(`trap 'echo bye; exit 0' TERM; sleep 100 & echo $!; wait`))
	child := r.printed(polite)
	got := r.end(r.stop(polite))
	equal(t, "stopped", got.ending(), "cancelled: cancelled")
	equal(t, "output", string(got.output), child+"\nbye\n")
	awaitExit(t, child)

	slow := r.task(`sleep 100`)
	slow.Timeout = durationpb.New(50 * time.Millisecond)
	equal(t, "timeout", r.run(slow).ending(), "failed: timed out after 50ms")

	deaf := r.offer(r.task(`trap '' TERM; sleep 100 & echo $!; wait`))
	child = r.printed(deaf)
	equal(t, "killed", r.end(r.stop(deaf)).ending(), "cancelled: cancelled")
	awaitExit(t, child)
}

func TestAStopSparesOnlyADaemonThatHasLeft(t *testing.T) {
	t.Parallel()
	r := running(t)
	wait, release := r.gate()
	daemon := "touch left; " + wait + "; echo yes >survived"
	task := r.task(`daemon=$(setsid bash -c "$daemon" >/dev/null 2>&1 & echo $!)
		until [ -e left ]; do sleep 0.01; done
		setsid sleep 100 & echo $daemon $!; wait`)
	task.Inputs = map[string]*modelv1.Value{"daemon": value.Text(daemon)}
	left, child, _ := strings.Cut(r.printed(r.offer(task)), " ")
	equal(t, "ending", r.end(r.stop(task)).ending(), "cancelled: cancelled")
	awaitExit(t, child)
	release()
	awaitExit(t, left)
	equal(t, "the daemon", r.file("survived"), "yes\n")
}

// BenchmarkNoOp runs empty scripts one after another, synced, and reports their
// cost as a multiple of bare bash.
func BenchmarkNoOp(b *testing.B) {
	r := running(b)
	first := r.task("true\n")
	r.run(first)
	var bare, whole time.Duration
	for b.Loop() {
		task := r.task("")
		task.File, task.Manifest = first.GetFile(), first.GetManifest()
		began := time.Now()
		must(b, exec.Command("bash", filepath.Join(r.work, task.GetFile())).Run())
		between := time.Now()
		r.run(task)
		bare, whole = bare+between.Sub(began), whole+time.Since(between)
	}
	b.ReportMetric(float64(whole)/float64(bare), "x-bash")
}
