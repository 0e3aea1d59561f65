//go:build e2e

package bench_test

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/tutti-tosca/tutti/pkg/access"
	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/fleet"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/test/harness"
)

// callers is how many requests a benchmark has under way at once.
const callers = 16

// installation is one or more real orchestrators, as their clients see them.
type installation struct {
	// addresses are separated by commas.
	addresses string
	token     pki.Token
	admin     *grpc.ClientConn
}

func connect(b *testing.B, addresses, token string) *installation {
	b.Helper()
	parsed, err := pki.ParseToken(pki.APIToken, token)
	harness.Check(b, err)
	in := &installation{addresses: addresses, token: parsed}
	in.admin, err = in.dialAsAdmin()
	harness.Check(b, err)
	b.Cleanup(func() { in.admin.Close() })
	return in
}

func (in *installation) dial(own pki.Source, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	return rpc.Dial(in.addresses, append(options, rpc.WithTLS(pki.ClientTLS(in.token.Pin, pki.Orchestrator, own)))...)
}

func (in *installation) dialAsAdmin() (*grpc.ClientConn, error) {
	return in.dial(nil, grpc.WithPerRPCCredentials(access.Bearer(in.token)))
}

// each calls do with every number below n, a few at a time.
func each(b *testing.B, n int, do func(i int) error) {
	b.Helper()
	group, failed := errgroup.WithContext(b.Context())
	group.SetLimit(callers)
	for i := 0; i < n && failed.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	harness.Check(b, group.Wait())
}

// packageOf returns the package of a generated template.
func packageOf(b *testing.B, template string) *modelv1.Package {
	b.Helper()
	_, pkg := completetest.Compile(b, []txtar.File{
		{Name: "service.yaml", Data: []byte(harness.Read(b, template))},
		{Name: "noop.sh", Data: []byte(harness.Read(b, scriptOf(template)))},
	})
	return pkg
}

func deploymentName(i int) string { return fmt.Sprintf("service-%d", i) }

// deploy returns once the run has succeeded.
func deploy(ctx context.Context, conn *grpc.ClientConn, name string, pkg *modelv1.Package) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	client, id := orchestratorv1.NewOrchestratorServiceClient(conn), &modelv1.DeploymentName{Name: name}
	response, err := client.Deploy(ctx, &orchestratorv1.DeployRequest{Name: id, Package: pkg})
	if err != nil {
		return err
	}
	changes, err := client.Watch(ctx, &orchestratorv1.WatchRequest{Name: id})
	for summary := response.GetSummary(); err == nil; {
		if summary.GetState() == modelv1.RunState_RUN_STATE_SUCCEEDED {
			return nil
		}
		if summary.GetState() != modelv1.RunState_RUN_STATE_RUNNING {
			return fmt.Errorf("%s is %v: %v", name, summary.GetState(), response.GetDiagnostics())
		}
		var change *orchestratorv1.WatchResponse
		change, err = changes.Recv()
		summary = change.GetSummary()
	}
	return err
}

// simulated is an agent in the benchmark's process. It enrols and connects as a
// real one does, and reports success for each task without running it.
type simulated struct {
	identity *agentv1.Agent
	client   agentv1.AgentServiceClient
	stream   agentv1.AgentService_PullClient
}

// addAgent returns once the agent is connected. It stays so until the benchmark ends.
func (in *installation) addAgent(ctx context.Context, name string, binding *fleetv1.Binding) error {
	profile := &fleetv1.Profile{Machine: &modelv1.Machine{
		Os: "linux", Architecture: "amd64", Distribution: "debian", Version: "12", Cpus: 4, Memory: 8 << 30, Disk: 64 << 30,
		PrivateAddress: "192.0.2.1",
	}}
	certificate, err := in.enrol(ctx, name, binding, profile)
	if err != nil {
		return err
	}
	conn, err := in.dial(func() (*tls.Certificate, error) { return certificate, nil })
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	a := &simulated{identity: &agentv1.Agent{Name: name, Journal: rand.Text()}, client: agentv1.NewAgentServiceClient(conn)}
	if a.stream, err = a.client.Pull(ctx); err != nil {
		return err
	}
	hello := &agentv1.PullRequest{Agent: a.identity, Profile: profile}
	for _, queue := range fleet.Queues(binding) {
		hello.Credits = append(hello.Credits, &agentv1.Credit{Queue: queue.Proto(), Slots: 1})
	}
	if err := a.stream.Send(hello); err != nil {
		return err
	}
	// The first message has the agent's orders.
	if _, err := a.stream.Recv(); err != nil {
		return err
	}
	go a.work(ctx)
	return nil
}

// addPool connects agents for the operations that have no host.
func (in *installation) addPool(b *testing.B, agents int) {
	b.Helper()
	each(b, agents, func(i int) error {
		return in.addAgent(b.Context(), fmt.Sprintf("worker-%d", i), &fleetv1.Binding{Pools: []string{address.OrchestratorPool.Pool}})
	})
}

func (in *installation) enrol(ctx context.Context, name string, binding *fleetv1.Binding, profile *fleetv1.Profile) (*tls.Certificate, error) {
	invitation, err := fleetv1.NewFleetServiceClient(in.admin).InviteAgent(ctx, &fleetv1.InviteAgentRequest{Binding: binding, Ttl: durationpb.New(time.Hour)})
	if err != nil {
		return nil, err
	}
	key, err := pki.NewKey()
	if err != nil {
		return nil, err
	}
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, key)
	if err != nil {
		return nil, err
	}
	response, err := agentv1.NewAgentServiceClient(in.admin).Enrol(ctx, &agentv1.EnrolRequest{
		Token: invitation.GetToken(), Name: name, CertificateRequest: request, Profile: profile,
	})
	return &tls.Certificate{Certificate: response.GetCertificate().GetChain(), PrivateKey: key}, err
}

// work ends with the stream. The benchmark then finds that the agent has gone.
func (a *simulated) work(ctx context.Context) {
	for {
		message, err := a.stream.Recv()
		if err != nil {
			return
		}
		// No answer is lost here, so a repeat is of a task that has been reported.
		for task := message.GetTask(); task != nil; {
			response, err := a.client.Report(ctx, &agentv1.ReportRequest{
				Agent: a.identity, Task: task.GetId(), Free: task.GetQueue(), Result: &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_SUCCEEDED},
			})
			if err == nil && response.GetNext() == nil {
				err = a.stream.Send(&agentv1.PullRequest{Credits: []*agentv1.Credit{{Queue: task.GetQueue(), Slots: 1}}})
			}
			if err != nil {
				return
			}
			task = response.GetNext()
		}
	}
}
