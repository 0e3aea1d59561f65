package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// RegisterHost adds to a server the agents' API alone, for whoever can reach that
// server to act as one host's agent. It calls connected whenever that agent connects.
func (s *Service) RegisterHost(server *grpc.Server, host string, connected func()) {
	agentv1.RegisterAgentServiceServer(server, &hostAgent{
		all: &agents{service: s}, host: host, connected: connected,
		tasks: map[address.Task]bool{}, files: map[string]bool{}, manifests: map[string]bool{},
	})
}

// hostAgent confines an agent, which is named after its host, to that host's queue,
// tasks and files. It does not embed agents, so a new call is refused until it is guarded.
type hostAgent struct {
	agentv1.UnimplementedAgentServiceServer
	all       *agents
	host      string
	connected func()

	mu sync.Mutex
	// What is known to be the host's own.
	tasks            map[address.Task]bool
	files, manifests map[string]bool
}

func (h *hostAgent) refuse(what string) error {
	return fault.Newf(fault.ErrRefused, "this socket serves only the host %q, and not %s", h.host, what)
}

func (h *hostAgent) Pull(stream agentv1.AgentService_PullServer) error {
	return h.all.Pull(hostPull{stream, h})
}

type hostPull struct {
	agentv1.AgentService_PullServer
	*hostAgent
}

func (p hostPull) Recv() (*agentv1.PullRequest, error) {
	request, err := p.AgentService_PullServer.Recv()
	if err != nil {
		return nil, err
	}
	for _, credit := range request.GetCredits() {
		if queue := address.QueueOf(credit.GetQueue()); queue.Host != p.host {
			return nil, p.refuse(queue.String())
		}
	}
	if agent := request.GetAgent(); agent != nil {
		if agent.GetName() != p.host {
			return nil, p.refuse("an agent of another name")
		}
		p.connected()
	}
	return request, nil
}

func (p hostPull) Send(response *agentv1.PullResponse) error {
	for _, task := range []*modelv1.Task{response.GetTask(), response.GetRepeat()} {
		if task != nil {
			p.grant(task.GetId(), task.GetManifest())
		}
	}
	return p.AgentService_PullServer.Send(response)
}

func (h *hostAgent) grant(task *modelv1.TaskId, manifest string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tasks[address.TaskOf(task)] = true
	if !h.files[manifest] && manifest != "" {
		h.manifests[manifest] = true
	}
}

// holds reports whether a task is running on the host. One that an earlier
// process handed out is found in the log. Another agent's is refused.
func (h *hostAgent) holds(ctx context.Context, task *modelv1.TaskId) (bool, error) {
	h.mu.Lock()
	known := h.tasks[address.TaskOf(task)]
	h.mu.Unlock()
	if known {
		return true, nil
	}
	d, err := h.all.service.deployment(ctx, task.GetDeployment())
	if err != nil {
		return false, ignoreNotFound(err)
	}
	claims := d.Claims()
	i := slices.IndexFunc(claims, func(claim engine.Claim) bool { return address.TaskOf(claim.Task) == address.TaskOf(task) })
	if i < 0 {
		return false, nil
	}
	if claims[i].Agent.GetName() != h.host {
		return false, h.refuse("another's task")
	}
	manifest, err := d.Manifest(address.Queue{Host: h.host})
	h.grant(task, manifest)
	return err == nil, err
}

func ignoreNotFound(err error) error {
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	return err
}

// Heartbeat removes nothing: what a container holds goes with the container.
func (h *hostAgent) Heartbeat(context.Context, *agentv1.HeartbeatRequest) (*agentv1.HeartbeatResponse, error) {
	return &agentv1.HeartbeatResponse{}, nil
}

func (h *hostAgent) Report(ctx context.Context, request *agentv1.ReportRequest) (*agentv1.ReportResponse, error) {
	if request.GetAgent().GetName() != h.host {
		return nil, h.refuse("an agent of another name")
	}
	// A report of a task that has ended is obsolete.
	if held, err := h.holds(ctx, request.GetTask()); !held {
		return &agentv1.ReportResponse{}, err
	}
	response, err := h.all.Report(ctx, request)
	if next := response.GetNext(); next != nil {
		h.grant(next.GetId(), next.GetManifest())
	}
	if err == nil && request.GetResult() != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.tasks, address.TaskOf(request.GetTask()))
	}
	return response, err
}

func (h *hostAgent) Fetch(request *agentv1.FetchRequest, stream agentv1.AgentService_FetchServer) error {
	held, err := h.holds(stream.Context(), request.GetTask())
	if held {
		held, err = h.mayFetch(stream.Context(), request.GetDigest())
	}
	if !held {
		return cmp.Or(err, h.refuse("a file that none of its tasks needs"))
	}
	return h.all.Fetch(request, stream)
}

// mayFetch reads the manifests that have been granted, and looks for a digest among them and their files.
func (h *hostAgent) mayFetch(ctx context.Context, digest string) (bool, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for sum := range h.manifests {
		manifest := &modelv1.Manifest{}
		if err := h.all.service.store.GetMessage(ctx, sum, manifest); err != nil {
			return false, err
		}
		for _, file := range manifest.GetFiles() {
			h.files[file.GetDigest()] = true
		}
		h.files[sum] = true
		delete(h.manifests, sum)
	}
	return h.files[digest], nil
}
