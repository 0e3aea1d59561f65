//go:build e2e

package runners_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/runner/ansible"
	"github.com/tutti-tosca/tutti/pkg/runner/puppet"
	"github.com/tutti-tosca/tutti/pkg/seal"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/test/harness"
)

// startKeeper returns what an agent gives its runners.
func startKeeper(t *testing.T, s *harness.Sandbox) (*keeper.Client, runner.Environment) {
	t.Helper()
	keyFile := s.Path("key")
	key, err := seal.LoadOrCreate(keyFile)
	harness.Check(t, err)
	client := keeper.NewClient(keeper.Config{
		Socket: s.Path("keeper.sock"), KeyFile: keyFile, Key: key,
		Command: []string{harness.Binary(t, "tutti"), "keeper"},
	})
	t.Cleanup(client.Close)
	return client, runner.Environment{"PATH": os.Getenv("PATH"), "HOME": s.Dir}
}

func run(t *testing.T, r runner.Runner, directory string, task *modelv1.Task, want modelv1.Outcome) *modelv1.Result {
	t.Helper()
	start, err := r.Probe(t.Context(), runner.Job{Task: task, Directory: directory, Record: filepath.Join(t.TempDir(), "task")})
	harness.Check(t, err)
	handle, err := start()
	harness.Check(t, err)
	result := handle.Result()
	harness.Check(t, handle.Release())
	if result.GetOutcome() != want {
		t.Fatalf("got %v (%s), want %v:\n%s", result.GetOutcome(), result.GetCause(), want, result.GetTail())
	}
	return result
}

func TestACatalogIsCompiledForItsTarget(t *testing.T) {
	t.Parallel()
	harness.Need(t, "puppet")
	s := harness.New(t)
	client, inherited := startKeeper(t, s)
	s.Write("target/modules/site/lib/facter/rack.rb", []byte("Facter.add(:rack) { setcode { 'r7' } }"))
	s.Write("processor/site.pp", []byte(`
		file { 'out': path => lookup('out'), content => Deferred('upcase', ["${trusted['certname']} ${facts['rack']}"]) }
		file { 'large': path => "${lookup('out')}.large", content => inline_template('<%= "x" * 300_000 %>') }
		exec { '/bin/test -e ready': require => File['out', 'large'] }`))
	out := s.Path("out")
	task := &modelv1.Task{Inputs: map[string]*modelv1.Value{"out": value.Text(out)}, Target: &modelv1.Target{Name: "Web.example"}}
	pass := func(mode, host, output string) {
		var outputs map[string]string
		result := run(t, puppet.New(client, inherited, mode), s.Mkdir(host), task, modelv1.Outcome_OUTCOME_SUCCEEDED)
		harness.Check(t, json.Unmarshal(result.GetOutputsFile(), &outputs))
		task.Inputs[output] = value.MarkSensitive(value.Text(outputs[output]))
	}
	pass(plan.PuppetFactsRunner, "target", plan.PuppetFacts)
	task.File = "site.pp"
	pass(plan.PuppetCompileRunner, "processor", plan.PuppetCatalog)
	if s.Exists("out") {
		t.Fatal("compiling applied the manifest")
	}

	task.File, task.Target = "", nil
	apply := puppet.New(client, inherited, plan.PuppetApplyRunner)
	run(t, apply, s.Mkdir("target"), task, modelv1.Outcome_OUTCOME_FAILED)
	s.Write("target/ready", nil)
	run(t, apply, s.Mkdir("target"), task, modelv1.Outcome_OUTCOME_SUCCEEDED)
	if got, size := harness.Read(t, out), len(harness.Read(t, out+".large")); got != "WEB.EXAMPLE R7" || size != 300_000 {
		t.Errorf("the catalog wrote %q, and %d bytes", got, size)
	}
}

func TestAPlaybookReachesOnlyATargetWhoseKeyIsKnown(t *testing.T) {
	t.Parallel()
	harness.Need(t, "ansible-playbook")
	sshd := harness.Need(t, "/usr/sbin/sshd")
	if _, err := os.Stat("/run/sshd"); err != nil && os.Getuid() == 0 {
		harness.Missing(t, "/run/sshd, which sshd needs as root")
	}
	s := harness.New(t)
	client, inherited := startKeeper(t, s)
	key := s.SSHKey("id")
	server := s.Write("sshd_config", fmt.Appendf(nil, "HostKey %s\nAuthorizedKeysFile %[1]s.pub\nStrictModes no\nSetEnv SIDE=target\n", key))
	// The server is the client's own child, so no port is opened.
	config := s.Write("ssh_config", fmt.Appendf(nil, "IdentityFile %s\nUserKnownHostsFile %s\nProxyCommand %s -i -f %s\n",
		key, s.Write("known_hosts", nil), sshd, server))
	s.Write("work/ansible.cfg", []byte("[defaults]\nhost_key_checking = False\n"))
	s.Write("work/play.yml", []byte(`[{hosts: all, gather_facts: false, tasks: [{raw: 'echo $SIDE {{ inventory_hostname }} >{{ out }}'}]}]`))
	out := s.Path("out")
	task := &modelv1.Task{
		File:   "play.yml",
		Inputs: map[string]*modelv1.Value{"out": value.Text(out), "ansible_ssh_args": value.Text("-F " + config)},
		Target: &modelv1.Target{Instance: "server_0", Addresses: []string{"127.0.0.2"}},
	}
	r := ansible.New(client, inherited)

	if tail := run(t, r, s.Mkdir("work"), task, modelv1.Outcome_OUTCOME_FAILED).GetTail(); !strings.Contains(string(tail), "Host key verification failed") {
		t.Errorf("it failed for another reason:\n%s", tail)
	}
	s.Write("known_hosts", []byte("127.0.0.2 "+harness.Read(t, key+".pub")))
	run(t, r, s.Mkdir("work"), task, modelv1.Outcome_OUTCOME_SUCCEEDED)
	if got := harness.Read(t, out); got != "target server_0\n" {
		t.Errorf("the playbook wrote %q", got)
	}
}
