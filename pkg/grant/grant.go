// Package grant knows which tasks and files are an agent's own.
package grant

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/dispatch"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/replay"
	"github.com/tutti-tosca/tutti/pkg/store"
)

const (
	rememberedTasks     = 1 << 16
	rememberedManifests = 128
)

// Grants remembers what this replica has handed out, and finds in the log what it
// has not, or has forgotten. It is safe for concurrent use.
type Grants struct {
	store *store.Store
	tasks *lru.Cache[holding, *Grant]
	// files has the digests in each manifest.
	files *lru.Cache[string, map[string]bool]
}

type holding struct {
	agent      address.Agent
	deployment address.Deployment
	task       address.Task
}

// Grant is a task that an agent is running.
type Grant struct {
	// Step is the id of the task's step.
	Step     string
	manifest string
}

// New returns grants that remember nothing yet.
func New(s *store.Store) *Grants {
	// Only a size below one is an error.
	tasks, _ := lru.New[holding, *Grant](rememberedTasks)
	files, _ := lru.New[string, map[string]bool](rememberedManifests)
	return &Grants{s, tasks, files}
}

// Refuse is the error for an agent that asks for what is not its own.
func Refuse(agent address.Agent, what string) error {
	return fault.Newf(fault.ErrForbidden, "the agent %q has no right to %s", agent.Name, what)
}

func holdingOf(agent address.Agent, task *modelv1.TaskId) (holding, error) {
	name, err := address.ParseDeployment(task.GetDeployment())
	if err == nil && agent.Project != dispatch.EveryProject && agent.Project != name.Project {
		err = Refuse(agent, "another project's task")
	}
	return holding{agent, name, address.TaskOf(task)}, err
}

// Add notes a task that is being handed out.
func (g *Grants) Add(agent address.Agent, task *modelv1.Task) {
	if key, err := holdingOf(agent, task.GetId()); err == nil {
		g.tasks.Add(key, &Grant{task.GetStepId(), task.GetManifest()})
	}
}

// Remove forgets a task that has ended.
func (g *Grants) Remove(agent address.Agent, task *modelv1.TaskId) {
	if key, err := holdingOf(agent, task); err == nil {
		g.tasks.Remove(key)
	}
}

// Find returns nil for a task that is not running, and refuses another agent's.
func (g *Grants) Find(ctx context.Context, agent address.Agent, task *modelv1.TaskId) (*Grant, error) {
	key, err := holdingOf(agent, task)
	if err != nil {
		return nil, err
	}
	if held, ok := g.tasks.Get(key); ok {
		return held, nil
	}
	d, err := replay.Existing(ctx, g.store, key.deployment)
	if err != nil {
		return nil, fault.IgnoreNotFound(err)
	}
	step, claimant := d.Claimed(task)
	if step == nil {
		return nil, nil
	}
	if claimant != agent.Name {
		return nil, Refuse(agent, "another agent's task")
	}
	manifest, err := d.Manifest(step)
	if err != nil {
		return nil, err
	}
	held := &Grant{step.GetId(), manifest}
	g.tasks.Add(key, held)
	return held, nil
}

// CheckFile refuses a digest that is neither the manifest of the agent's task nor in it.
func (g *Grants) CheckFile(ctx context.Context, agent address.Agent, task *modelv1.TaskId, digest string) error {
	refusal := Refuse(agent, "a file that none of its tasks needs")
	if task == nil {
		return refusal
	}
	held, err := g.Find(ctx, agent, task)
	switch {
	case err != nil:
		return err
	case held == nil || held.manifest == "":
		return refusal
	case digest == held.manifest:
		return nil
	}
	files, err := g.filesOf(ctx, held.manifest)
	if err == nil && !files[digest] {
		return refusal
	}
	return err
}

func (g *Grants) filesOf(ctx context.Context, digest string) (map[string]bool, error) {
	if files, ok := g.files.Get(digest); ok {
		return files, nil
	}
	manifest := &modelv1.Manifest{}
	if err := g.store.GetMessage(ctx, digest, manifest); err != nil {
		return nil, err
	}
	files := map[string]bool{}
	for _, file := range manifest.GetFiles() {
		files[file.GetDigest()] = true
	}
	g.files.Add(digest, files)
	return files, nil
}
