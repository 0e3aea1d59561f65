package agent_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/rpc"
)

// patience bounds every wait, so that a fault fails a test and does not hang it.
const patience = time.Minute

// server is an orchestrator that sends what a test tells it to, and remembers
// what it is told.
type server struct {
	agentv1.UnimplementedAgentServiceServer
	t       testing.TB
	address string

	mu       sync.Mutex
	changed  *sync.Cond
	stream   agentv1.AgentService_PullServer
	hangUp   context.CancelFunc
	streams  int
	identity *agentv1.Agent
	credits  map[address.Queue]int
	blobs    map[string][]byte
	fetches  int
	steps    uint32
	reports  map[address.Task]*reported
	removed  []string
	// While down, Report and Fetch fail, and count as refused.
	down    bool
	refused int
	// While flaky, each Fetch breaks off after 64 KiB.
	flaky bool
}

type reported struct {
	calls  int
	output []byte
	result *modelv1.Result
}

func newServer(tb testing.TB) *server {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	s := &server{t: tb, address: listener.Addr().String(), blobs: map[string][]byte{}, reports: map[address.Task]*reported{}}
	s.changed = sync.NewCond(&s.mu)
	grpcServer := rpc.NewServer(slog.New(slog.DiscardHandler))
	agentv1.RegisterAgentServiceServer(grpcServer, s)
	go func() { _ = grpcServer.Serve(listener) }()
	tb.Cleanup(grpcServer.Stop)
	return s
}

func (s *server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

func (s *server) await(what string, holds func() bool) {
	s.t.Helper()
	late := false
	defer time.AfterFunc(patience, func() { s.update(func() { late = true }) }).Stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	for !holds() {
		if late {
			s.t.Fatalf("gave up waiting for %s", what)
		}
		s.changed.Wait()
	}
}

func (s *server) Pull(stream agentv1.AgentService_PullServer) error {
	ctx, hangUp := context.WithCancel(stream.Context())
	defer hangUp()
	go func() {
		credits := map[address.Queue]int{}
		for {
			request, err := stream.Recv()
			if err != nil {
				return
			}
			s.update(func() {
				if request.GetAgent() != nil {
					s.stream, s.hangUp, s.identity, s.credits = stream, hangUp, request.GetAgent(), credits
					s.streams++
				}
				for _, credit := range request.GetCredits() {
					credits[address.QueueOf(credit.GetQueue())] += int(credit.GetSlots())
				}
			})
		}
	}()
	<-ctx.Done()
	return fault.ErrUnavailable
}

func (s *server) Heartbeat(_ context.Context, request *agentv1.HeartbeatRequest) (*agentv1.HeartbeatResponse, error) {
	response := &agentv1.HeartbeatResponse{}
	s.update(func() {
		for _, directory := range request.GetDirectories() {
			if slices.Contains(s.removed, directory.GetDeployment().GetName()) {
				response.Removed = append(response.Removed, directory.GetUid())
			}
		}
	})
	return response, nil
}

func (s *server) Report(_ context.Context, request *agentv1.ReportRequest) (_ *agentv1.ReportResponse, err error) {
	s.update(func() {
		if s.down {
			s.refused++
			err = fault.ErrUnavailable
			return
		}
		r := s.reported(request.GetTask())
		r.calls++
		for _, piece := range request.GetOutput() {
			if piece.GetOffset() > uint64(len(r.output)) || len(piece.GetData()) > 256<<10 {
				s.t.Errorf("%d bytes of output at %d, after %d", len(piece.GetData()), piece.GetOffset(), len(r.output))
				return
			}
			r.output = append(r.output[:piece.GetOffset()], piece.GetData()...)
		}
		if request.GetResult() != nil {
			r.result = request.GetResult()
		}
	})
	return &agentv1.ReportResponse{}, err
}

func (s *server) Fetch(request *agentv1.FetchRequest, stream grpc.ServerStreamingServer[agentv1.FetchResponse]) (err error) {
	var data []byte
	s.update(func() {
		var ok bool
		s.fetches++
		if data, ok = s.blobs[request.GetDigest()]; s.down {
			s.refused++
			data, err = nil, fault.ErrUnavailable
		} else if !ok {
			err = fault.ErrNotFound
		} else if data = data[request.GetOffset():]; s.flaky && len(data) > 64<<10 {
			data, err = data[:64<<10], fault.ErrUnavailable
		}
	})
	for chunk := range slices.Chunk(data, 1<<10) {
		if err := stream.Send(&agentv1.FetchResponse{Data: chunk}); err != nil {
			return err
		}
	}
	return err
}

func (s *server) reported(id *modelv1.TaskId) *reported {
	task := address.TaskOf(id)
	if s.reports[task] == nil {
		s.reports[task] = &reported{}
	}
	return s.reports[task]
}

// manifest stores files, given as paths and contents in turn.
func (s *server) manifest(pathsAndContents ...string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	manifest := &modelv1.Manifest{}
	for pair := range slices.Chunk(pathsAndContents, 2) {
		content := []byte(pair[1])
		s.blobs[digest.Of(content)] = content
		manifest.Files = append(manifest.Files, &modelv1.File{Path: pair[0], Digest: digest.Of(content), Size: uint64(len(content))})
	}
	data, sum, err := digest.Marshal(manifest)
	must(s.t, err)
	s.blobs[sum] = data
	return sum
}

// task returns a new task of the deployment "shop", for the orchestrator pool.
func (s *server) task(script string) *modelv1.Task {
	var step uint32
	s.update(func() { s.steps++; step = s.steps })
	file := fmt.Sprintf("scripts/%d.sh", step)
	return &modelv1.Task{
		Id:       &modelv1.TaskId{Deployment: &modelv1.DeploymentName{Name: "shop"}, Uid: "u1", Run: 1, Ticket: step, Attempt: 1},
		Queue:    address.OrchestratorPool.Proto(),
		StepId:   file,
		Runner:   "shell",
		File:     file,
		Manifest: s.manifest(file, script),
	}
}

// offer hands out a task as soon as its queue has a credit.
func (s *server) offer(task *modelv1.Task) *modelv1.Task {
	s.t.Helper()
	queue := address.QueueOf(task.GetQueue())
	s.await("a credit", func() bool { return s.credits[queue] > 0 })
	s.update(func() { s.credits[queue]-- })
	s.send(&agentv1.PullResponse{Kind: &agentv1.PullResponse_Task{Task: task}})
	return task
}

func (s *server) repeat(task *modelv1.Task) *modelv1.Task {
	s.t.Helper()
	s.send(&agentv1.PullResponse{Kind: &agentv1.PullResponse_Repeat{Repeat: task}})
	return task
}

func (s *server) stop(task *modelv1.Task) *modelv1.Task {
	s.t.Helper()
	s.send(&agentv1.PullResponse{Kind: &agentv1.PullResponse_Stop{Stop: task.GetId()}})
	return task
}

func (s *server) send(response *agentv1.PullResponse) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	must(s.t, s.stream.Send(response))
}

// end waits for a task's result.
func (s *server) end(task *modelv1.Task) (r reported) {
	s.t.Helper()
	s.await("the result of "+task.GetStepId(), func() bool {
		r = *s.reported(task.GetId())
		return r.result != nil
	})
	return r
}

// printed waits until a running task has printed a whole line, and returns it.
func (s *server) printed(task *modelv1.Task) (line string) {
	s.t.Helper()
	s.await("output of "+task.GetStepId(), func() bool {
		output := s.reported(task.GetId()).output
		end := slices.Index(output, '\n')
		line = string(output[:max(0, end)])
		return end >= 0
	})
	return line
}
