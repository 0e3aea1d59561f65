//go:build e2e

package agents_test

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/test/harness"
)

// player speaks for an enrolled agent, one call at a time.
type player struct {
	agentv1.AgentServiceClient
	t    *testing.T
	name string
	pin  pki.Pin
	own  pki.Source
}

func enrol(t *testing.T, server *harness.Server, project, host string) player {
	t.Helper()
	token, err := pki.ParseToken(pki.JoinToken, server.JoinToken("--project", project, "--host", host))
	harness.Check(t, err)
	key, err := pki.NewKey()
	harness.Check(t, err)
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, key)
	harness.Check(t, err)
	p := player{t: t, name: host, pin: token.Pin}
	response, err := p.at(server).Enrol(t.Context(), &agentv1.EnrolRequest{Token: token.Reveal(), CertificateRequest: request})
	harness.Check(t, err)
	certificate := &tls.Certificate{Certificate: response.GetCertificate().GetChain(), PrivateKey: key}
	p.own = func() (*tls.Certificate, error) { return certificate, nil }
	return p.at(server)
}

func (p player) at(server *harness.Server) player {
	conn, err := rpc.Dial(server.Address, rpc.WithTLS(pki.ClientTLS(p.pin, pki.Orchestrator, p.own)))
	harness.Check(p.t, err)
	p.t.Cleanup(func() { conn.Close() })
	p.AgentServiceClient = agentv1.NewAgentServiceClient(conn)
	return p
}

func (p player) as(name string) player {
	p.name = name
	return p
}

func (p player) identity() *agentv1.Agent { return &agentv1.Agent{Name: p.name, Journal: "journal"} }

// pull offers a slot of each queue, each in a message of its own, and waits for a task.
func (p player) pull(queues ...address.Queue) (*modelv1.Task, error) {
	stream, err := p.Pull(p.t.Context())
	harness.Check(p.t, err)
	for _, queue := range queues {
		// When Send fails, it is Recv that learns why.
		_ = stream.Send(&agentv1.PullRequest{Agent: p.identity(), Credits: []*agentv1.Credit{{Queue: queue.Proto(), Slots: 1}}})
	}
	for {
		if response, err := stream.Recv(); err != nil || response.GetTask() != nil {
			return response.GetTask(), err
		}
	}
}

// script answers the wait for the agent, and returns the host's first script.
func (p player) script() *modelv1.Task {
	for {
		task, err := p.pull(address.Queue{Host: p.name})
		harness.Check(p.t, err)
		if task.GetFile() != "" {
			return task
		}
		harness.Check(p.t, p.finish(task.GetId()))
	}
}

func (p player) fetch(task *modelv1.TaskId, sum string) error {
	stream, err := p.Fetch(p.t.Context(), &agentv1.FetchRequest{Agent: p.identity(), Task: task, Digest: sum})
	if err == nil {
		_, err = stream.Recv()
	}
	return err
}

func (p player) print(task *modelv1.TaskId, step, text string) error {
	output := []*modelv1.Output{{Task: task, StepId: step, Data: []byte(text + "\n")}}
	_, err := p.Report(p.t.Context(), &agentv1.ReportRequest{Agent: p.identity(), Task: task, Output: output})
	return err
}

func (p player) finish(task *modelv1.TaskId) error {
	result := &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_SUCCEEDED}
	_, err := p.Report(p.t.Context(), &agentv1.ReportRequest{Agent: p.identity(), Task: task, Result: result})
	return err
}

// removed asks about a deployment's name with a uid that it does not have.
func (p player) removed(name *modelv1.DeploymentName) int {
	response, err := p.Heartbeat(p.t.Context(), &agentv1.HeartbeatRequest{Directories: []*agentv1.WorkingDirectory{{Deployment: name, Uid: "earlier"}}})
	harness.Check(p.t, err)
	return len(response.GetRemoved())
}

func TestAnAgentReachesOnlyItsOwn(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Unpack("testdata/pair.txtar", "pair")
	first, second := replicas(s)
	deploy := func(project string) (alpha, beta player) {
		alpha, beta = enrol(t, first, project, "alpha"), enrol(t, first, project, "beta")
		s.Tutti("deploy", "pair", "--project", project, "--name", "pair", "--host", "a=alpha", "--host", "b=beta", "--detach").Exits(0)
		return alpha, beta
	}
	alpha, beta := deploy("ours")
	s.Write("pair/a.sh", []byte("echo theirs\n"))
	namesake, _ := deploy("theirs")
	own, betas, theirs := alpha.script(), beta.script(), namesake.script()
	if project := own.GetId().GetDeployment().GetProject(); project != "ours" {
		t.Fatalf("the agent got a task of the project %q", project)
	}
	// Their task, as if it were in our project.
	disguised := &modelv1.TaskId{
		Deployment: own.GetId().GetDeployment(), Uid: theirs.GetId().GetUid(),
		Run: theirs.GetId().GetRun(), Ticket: theirs.GetId().GetTicket(), Attempt: theirs.GetId().GetAttempt(),
	}
	ownQueue := address.Queue{Host: "alpha"}
	errorOf := func(_ *modelv1.Task, err error) error { return err }

	// The first replica handed the tasks out, and the second knows them only from the log.
	for _, server := range []*harness.Server{first, second} {
		alpha, anonymous := alpha.at(server), player{t: t, name: "alpha", pin: alpha.pin}.at(server)
		for what, err := range map[string]error{
			"another host's queue":          errorOf(alpha.pull(address.Queue{Host: "beta"})),
			"a pool, in a later message":    errorOf(alpha.pull(ownQueue, address.OrchestratorPool)),
			"another's name":                errorOf(alpha.as("beta").pull(ownQueue)),
			"another's manifest":            alpha.fetch(betas.GetId(), betas.GetManifest()),
			"another's file":                alpha.fetch(own.GetId(), digest.Of([]byte("echo b\n"))),
			"a file with no task":           alpha.fetch(nil, own.GetManifest()),
			"another's output":              alpha.print(betas.GetId(), betas.GetStepId(), "forged"),
			"another's result":              alpha.finish(betas.GetId()),
			"a result under another's name": alpha.as("beta").finish(betas.GetId()),
			"a namesake's manifest":         alpha.fetch(theirs.GetId(), theirs.GetManifest()),
			"a namesake's file":             alpha.fetch(own.GetId(), digest.Of([]byte("echo theirs\n"))),
			"a disguised task's manifest":   alpha.fetch(disguised, theirs.GetManifest()),
			"a namesake's output":           alpha.print(theirs.GetId(), theirs.GetStepId(), "forged"),
			"a namesake's result":           alpha.finish(theirs.GetId()),
			"a pull with no certificate":    errorOf(anonymous.pull(ownQueue)),
			"a file with no certificate":    anonymous.fetch(own.GetId(), own.GetManifest()),
			"a result with no certificate":  anonymous.finish(own.GetId()),
		} {
			if !errors.Is(err, fault.ErrForbidden) {
				t.Errorf("%s gave %v, want a refusal", what, err)
			}
		}
		harness.Check(t, errors.Join(
			alpha.fetch(own.GetId(), own.GetManifest()), alpha.fetch(own.GetId(), digest.Of([]byte("echo a\n"))),
			alpha.print(own.GetId(), betas.GetStepId(), "genuine"),
			// These pass for late reports, and change nothing.
			alpha.print(disguised, theirs.GetStepId(), "forged"), alpha.finish(disguised)))
		if ours, others := alpha.removed(own.GetId().GetDeployment()), alpha.removed(theirs.GetId().GetDeployment()); ours != 1 || others != 0 {
			t.Errorf("a heartbeat told of %d of our deployments and %d of theirs, want 1 and 0", ours, others)
		}
	}

	ourLogs := s.Tutti("logs", "pair", "--project", "ours", "--format", "json").Exits(0).Says("genuine", own.GetStepId()).Stdout
	if logs := ourLogs + s.Tutti("logs", "pair", "--project", "theirs").Exits(0).Stdout; strings.Contains(logs, "forged") || strings.Contains(ourLogs, betas.GetStepId()) {
		t.Errorf("the logs have output under another's step:\n%s", logs)
	}
	for project, want := range map[string]int{"ours": 2, "theirs": 1} {
		var status struct{ Summary struct{ Running int } }
		s.Tutti("status", "pair", "--project", project, "--format", "json").Exits(0).Decode(&status)
		if status.Summary.Running != want {
			t.Errorf("%s has %d operations running, want %d", project, status.Summary.Running, want)
		}
	}
}
