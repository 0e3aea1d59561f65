package orchestrator

import (
	"context"
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/dispatch"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

const (
	rememberedTasks     = 1 << 16
	rememberedManifests = 128
)

// grants knows which tasks and files are an agent's own. It remembers what this
// replica has handed out, and finds in the log what it has not, or has forgotten.
type grants struct {
	service *Service
	tasks   *lru.Cache[holding, *grant]
	// files has the digests in each manifest.
	files *lru.Cache[string, map[string]bool]
}

type holding struct {
	agent      address.Agent
	deployment address.Deployment
	task       address.Task
}

type grant struct{ step, manifest string }

func newGrants(s *Service) *grants {
	// Only a size below one is an error.
	tasks, _ := lru.New[holding, *grant](rememberedTasks)
	files, _ := lru.New[string, map[string]bool](rememberedManifests)
	return &grants{s, tasks, files}
}

func holdingOf(p principal, task *modelv1.TaskId) (holding, error) {
	name, err := address.ParseDeployment(task.GetDeployment())
	if err == nil && p.Project != dispatch.EveryProject && p.Project != name.Project {
		err = p.refuse("another project's task")
	}
	return holding{p.Agent, name, address.TaskOf(task)}, err
}

func (g *grants) add(p principal, task *modelv1.Task) {
	if key, err := holdingOf(p, task.GetId()); err == nil {
		g.tasks.Add(key, &grant{task.GetStepId(), task.GetManifest()})
	}
}

func (g *grants) remove(p principal, task *modelv1.TaskId) {
	if key, err := holdingOf(p, task); err == nil {
		g.tasks.Remove(key)
	}
}

// find returns nil for a task that is not running, and refuses another agent's.
func (g *grants) find(ctx context.Context, p principal, task *modelv1.TaskId) (*grant, error) {
	key, err := holdingOf(p, task)
	if err != nil {
		return nil, err
	}
	if held, ok := g.tasks.Get(key); ok {
		return held, nil
	}
	d, err := g.service.deployment(ctx, task.GetDeployment())
	if err != nil {
		return nil, ignoreNotFound(err)
	}
	step, agent := d.Claimed(task)
	if step == nil {
		return nil, nil
	}
	if agent != p.Name {
		return nil, p.refuse("another agent's task")
	}
	manifest, err := d.Manifest(step)
	if err != nil {
		return nil, err
	}
	held := &grant{step.GetId(), manifest}
	g.tasks.Add(key, held)
	return held, nil
}

// checkFile refuses a digest that is neither the manifest of the agent's task nor in it.
func (g *grants) checkFile(ctx context.Context, p principal, task *modelv1.TaskId, digest string) error {
	refusal := p.refuse("a file that none of its tasks needs")
	if task == nil {
		return refusal
	}
	held, err := g.find(ctx, p, task)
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

func (g *grants) filesOf(ctx context.Context, digest string) (map[string]bool, error) {
	if files, ok := g.files.Get(digest); ok {
		return files, nil
	}
	manifest := &modelv1.Manifest{}
	if err := g.service.store.GetMessage(ctx, digest, manifest); err != nil {
		return nil, err
	}
	files := map[string]bool{}
	for _, file := range manifest.GetFiles() {
		files[file.GetDigest()] = true
	}
	g.files.Add(digest, files)
	return files, nil
}

func ignoreNotFound(err error) error {
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	return err
}
