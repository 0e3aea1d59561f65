//go:build e2e

package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/site"
	service "github.com/tutti-tosca/tutti/services/orchestrator"
	"github.com/tutti-tosca/tutti/test/harness"
)

// stack is deploy/compose.yaml, and a host with an agent for each node of the template.
type stack struct {
	*harness.Sandbox
	t       *testing.T
	docker  *harness.Engine
	folder  site.Folder
	records recordFile
	members map[role][]*container
	nats    *nats.Conn
}

func startStack(t *testing.T) *stack {
	t.Helper()
	for _, program := range []string{"docker-compose", "nsenter", "iptables-restore", "ssh-keygen"} {
		harness.Need(t, program)
	}
	if os.Geteuid() != 0 {
		harness.Missing(t, "root, to filter the packets of its containers")
	}
	s := &stack{t: t, Sandbox: harness.New(t), docker: harness.Docker(t), members: map[role][]*container{}}
	s.Unpack("testdata/shop.txtar", "shop")
	s.Write("records/operate.sh", []byte(harness.Read(t, "testdata/operate.sh")))
	s.records = recordFile(s.Write("records/records", nil))
	s.folder = site.Folder(filepath.Join(s.Dir, "cluster"))
	s.Tutti("cluster", "init", string(s.folder)).Exits(0)
	s.startServers()
	s.startHosts()
	return s
}

func (s *stack) startServers() {
	image := "tutti-test:" + s.docker.Name
	if out, err := exec.Command("make", "-C", harness.Path(s.t, "."), "image", "IMAGE="+image).CombinedOutput(); err != nil {
		s.t.Fatalf("make image: %v\n%s", err, out)
	}
	s.t.Cleanup(func() { s.docker.Run("image", "rm", image) })
	s.t.Cleanup(func() { s.compose("down", "--timeout", "0") })
	s.compose("up", "--detach")
	for n := 1; n <= 3; n++ {
		for r, name := range map[role]string{natsServer: "nats", orchestrator: "orchestrator"} {
			name = fmt.Sprintf("%s-%d", name, n)
			s.add(r, name, s.docker.Run("ps", "--quiet", "--filter", "label=com.docker.compose.project="+s.docker.Name,
				"--filter", "label=com.docker.compose.service="+name))
		}
	}
	for _, c := range s.members[orchestrator] {
		s.awaitOrchestrator(c)
	}
	authority, err := site.Authority(s.folder.KeyFile())
	harness.Check(s.t, err)
	s.nats, err = service.ConnectNATS(addresses(s.members[natsServer], site.ClientPort), authority)
	harness.Check(s.t, err)
	s.t.Cleanup(s.nats.Close)
}

func (s *stack) compose(arguments ...string) {
	s.t.Helper()
	command := exec.Command("docker-compose", append([]string{
		"--project-name", s.docker.Name, "--file", harness.Path(s.t, "deploy/compose.yaml"),
	}, arguments...)...)
	command.Env = append(os.Environ(), "TUTTI_CLUSTER="+string(s.folder), "TUTTI_USER=0:0", "TUTTI_IMAGE=tutti-test:"+s.docker.Name,
		"TUTTI_BIND=127.0.0.1", "TUTTI_ADVERTISE=")
	for n := 1; n <= 3; n++ {
		command.Env = append(command.Env, fmt.Sprintf("TUTTI_PORT_%d=0", n), fmt.Sprintf("TUTTI_HTTPS_PORT_%d=0", n))
	}
	if out, err := command.CombinedOutput(); err != nil {
		s.t.Fatalf("docker-compose %s: %v\n%s", arguments[0], err, out)
	}
}

func (s *stack) add(r role, name, id string) *container {
	c := &container{t: s.t, docker: s.docker, name: name, id: id}
	s.t.Cleanup(func() {
		_ = exec.Command("docker", "unpause", id).Run() // It is paused only if the test has failed.
		if s.t.Failed() {
			s.t.Logf("the last words of %s:\n%s", name, c.log("40"))
		}
	})
	c.inspect()
	s.members[r] = append(s.members[r], c)
	return c
}

func addresses(containers []*container, port string) string {
	var all []string
	for _, c := range containers {
		all = append(all, c.ip+":"+port)
	}
	return strings.Join(all, ",")
}

// user returns one who knows the given orchestrators, or with none given all of them.
func (s *stack) user(servers ...*container) user {
	if len(servers) == 0 {
		servers = s.members[orchestrator]
	}
	return user{program: harness.Binary(s.t, "tutti"), dir: s.Dir, records: s.records, environment: []string{
		"HOME=" + s.Dir, "TUTTI_SERVER=" + addresses(servers, "7440"), "TUTTI_TOKEN=" + strings.TrimSpace(harness.Read(s.t, s.folder.TokenFile())),
	}}
}

func (s *stack) awaitOrchestrator(c *container) {
	s.t.Helper()
	harness.Eventually(s.t, c.name+" to answer", func() bool {
		ctx, cancel := context.WithTimeout(s.t.Context(), 10*time.Second)
		defer cancel()
		_, err := s.user(c).tutti(ctx, "agent", "list")
		return err == nil
	})
}

// awaitCopies waits until every stream has a leader, and two followers that keep up with it.
func (s *stack) awaitCopies() {
	s.t.Helper()
	js, err := jetstream.New(s.nats)
	harness.Check(s.t, err)
	harness.Eventually(s.t, "three current copies of every stream", func() bool {
		ctx, cancel := context.WithTimeout(s.t.Context(), 2*time.Second)
		defer cancel()
		streams, whole := js.ListStreams(ctx), map[bool]int{}
		for info := range streams.Info() {
			whole[info.Cluster != nil && info.Cluster.Leader != "" && len(info.Cluster.Replicas) == 2 &&
				!slices.ContainsFunc(info.Cluster.Replicas, func(peer *jetstream.PeerInfo) bool {
					return !peer.Current || peer.Offline || peer.Active > 2*time.Second
				})]++
		}
		return streams.Err() == nil && whole[true] > 0 && whole[false] == 0
	})
}

// await waits until the records meet a condition.
func (s *stack) await(what string, holds func([]record) bool) {
	s.t.Helper()
	harness.Eventually(s.t, what, func() bool {
		records, err := s.records.read()
		harness.Check(s.t, err)
		return holds(records)
	})
}
