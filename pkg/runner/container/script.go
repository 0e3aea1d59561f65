package container

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/docker"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// What Tutti keeps in a container.
const (
	home = "/.tutti"
	// StateDir is for the keeper in a container.
	StateDir      = home + "/state"
	programInside = home + "/tutti"
)

// runInside runs the task in its container, and holds the exec until it ends.
func (j *job) runInside(ctx context.Context) *modelv1.Result {
	id, err := j.furnish(ctx)
	var request bytes.Buffer
	if err == nil {
		task := proto.CloneOf(j.task)
		task.Timeout = nil // The keeper out here keeps the time.
		_, err = protodelim.MarshalTo(&request, task)
	}
	if err != nil {
		result := j.failure(modelv1.Outcome_OUTCOME_FAILED, err)
		result.NeverStarted = true
		return result
	}
	var answer bytes.Buffer
	// The exec outlasts ctx, so that the script has ended by the time the step has.
	status, err := j.engine.Exec(context.WithoutCancel(ctx), id, docker.Exec{
		Cmd:    append([]string{programInside}, append(KeeperCommand()[1:], InsideVerb)...),
		User:   "0",
		Stdin:  io.MultiReader(&request, stopRequest{ctx.Done()}),
		Stdout: j.log,
		Stderr: &answer,
	})
	result := &modelv1.Result{}
	switch {
	case err != nil:
		return j.failure(modelv1.Outcome_OUTCOME_UNKNOWN, err)
	case status != 0:
		j.printf("%s", answer.Bytes())
		return j.failure(modelv1.Outcome_OUTCOME_FAILED,
			fmt.Errorf("the container stopped, or cannot run Tutti's program (exit status %d)", status))
	}
	if err := proto.Unmarshal(answer.Bytes(), result); err != nil {
		return j.failure(modelv1.Outcome_OUTCOME_UNKNOWN, fmt.Errorf("its result cannot be read: %w", err))
	}
	return result
}

// KeeperCommand returns the keeper's command, in a process that was started by
// that command and a verb.
func KeeperCommand() []string {
	last := len(os.Args) - 1
	return os.Args[:last:last]
}

// stopRequest gives one byte, once it is time to stop.
type stopRequest struct{ due <-chan struct{} }

func (s stopRequest) Read(p []byte) (int, error) {
	<-s.due
	return copy(p, "\n"), io.EOF
}

// furnish finds the task's container, and copies in what it lacks of this program
// and the working directory.
func (j *job) furnish(ctx context.Context) (id string, err error) {
	found, err := j.engine.Containers(ctx, j.labelsOf(j.task.GetContainer()))
	if err != nil {
		return "", err
	}
	if len(found) == 0 {
		return "", fmt.Errorf("the container of %s does not exist", j.task.GetContainer())
	}
	container, err := j.engine.InspectContainer(ctx, found[0])
	if err != nil {
		return "", err
	}
	if !container.State.Running {
		return "", j.ended(ctx, container)
	}
	const self = "/proc/self/exe"
	program, err := os.Stat(self)
	if err != nil {
		return "", err
	}
	version := fmt.Sprintf("program-%d-%d", program.Size(), program.ModTime().UnixNano())
	if err := j.copyOnce(ctx, container.ID, path.Join(home, "copied", version), func(w *tar.Writer) error { return addFile(w, self, programInside[1:]) }); err != nil {
		return "", err
	}
	return container.ID, j.sendPackage(ctx, container.ID)
}

// copyOnce unpacks an archive in a container, unless a mark says that it has
// been. The mark is the archive's last entry.
func (j *job) copyOnce(ctx context.Context, id, mark string, write func(*tar.Writer) error) error {
	if has, err := j.engine.HasFile(ctx, id, mark); has || err != nil {
		return err
	}
	archive := streamArchive(func(w *tar.Writer) error {
		if err := write(w); err != nil {
			return err
		}
		return addText(w, mark[1:], "")
	})
	defer archive.Close()
	return j.engine.CopyIn(ctx, id, "/", archive)
}
