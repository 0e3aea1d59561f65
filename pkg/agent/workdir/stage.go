package workdir

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/artifact"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Stage verifies a task's artifacts, and then makes or removes the copies that it
// asks for. It can be repeated, and says what it did. The task must have entered.
func (s *Store) Stage(ctx context.Context, task *modelv1.Task, fetch Fetch) (notes []string, err error) {
	id, staging := address.TaskOf(task.GetId()), task.GetStaging()
	lasting := nodeHolder(task)
	if staging.GetRemove() {
		return s.release(lasting)
	}
	if len(staging.GetArtifacts()) == 0 {
		return nil, nil
	}
	files, err := Files(ctx, task.GetManifest(), fetch)
	if err != nil {
		return nil, err
	}
	from := s.origin(id.UID, fetch)
	for _, a := range staging.GetArtifacts() {
		if a.GetDestination() != "" && task.GetContainer() != "" {
			return nil, fmt.Errorf("artifact %q cannot be given a location inside a container", a.GetFile())
		}
		if err := from.verify(ctx, a, filesOf(files, a.GetFile())); err != nil {
			return nil, fmt.Errorf("artifact %q: %w", a.GetFile(), err)
		}
		if a.GetChecksum() != "" {
			notes = append(notes, "verified the checksum of "+a.GetFile())
		}
	}
	if staging.GetHolder() == "" {
		_, more, err := s.copyAll(ctx, task, files, from)
		return append(notes, more...), err
	}
	before, err := s.holdings(lasting)
	if err != nil {
		return nil, err
	}
	paths, placed, err := s.copyAll(ctx, task, files, from)
	if err != nil {
		// A step that never started is not undone, so it leaves nothing new.
		_, undoing := s.release(lasting, before...)
		return nil, errors.Join(err, undoing)
	}
	// The node may have had other artifacts in an earlier revision.
	removed, err := s.release(lasting, paths...)
	return slices.Concat(notes, placed, removed), err
}

// copyAll makes a task's copies, and returns their paths.
func (s *Store) copyAll(ctx context.Context, task *modelv1.Task, files []*modelv1.File, from origin) (paths, notes []string, err error) {
	id := address.TaskOf(task.GetId())
	for _, a := range task.GetStaging().GetArtifacts() {
		by := placer{nodeHolder(task), task.GetId().GetDeployment().GetName(), task.GetRevision()}
		if a.GetTemporary() {
			by.holder = taskHolder(id)
		}
		morePaths, moreNotes, err := s.copyArtifact(ctx, a, filesOf(files, a.GetFile()), by, from)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot put %q at %s: %w", a.GetFile(), a.GetDestination(), err)
		}
		paths, notes = append(paths, morePaths...), append(notes, moreNotes...)
	}
	return paths, notes, nil
}

func nodeHolder(task *modelv1.Task) holder {
	return holder{task.GetId().GetUid(), "node " + task.GetStaging().GetHolder()}
}

func taskHolder(task address.Task) holder { return holder{task.UID, "task " + task.String()} }

func (s *Store) copyArtifact(ctx context.Context, a *modelv1.StagedArtifact, files []*modelv1.File, by placer, from origin) (paths, notes []string, err error) {
	destination := a.GetDestination()
	switch {
	case destination == "":
		return nil, nil, nil
	case filepath.IsLocal(destination):
		destination = filepath.Join(from.work, destination)
	case !filepath.IsAbs(destination):
		return nil, nil, errors.New("that leaves the working directory")
	}
	for _, file := range files {
		to := destination + strings.TrimPrefix(file.GetPath(), a.GetFile())
		if to == filepath.Join(from.work, file.GetPath()) {
			continue
		}
		note, err := s.place(to, file, by, func(draft *os.File) error {
			return from.read(ctx, file, draft, func() error {
				_, err := draft.Seek(0, io.SeekStart)
				return errors.Join(err, draft.Truncate(0))
			})
		})
		if err != nil {
			return nil, nil, err
		}
		paths, notes = append(paths, to), append(notes, note)
	}
	return paths, notes, nil
}

// filesOf returns the file with a path, or the files of the folder with it.
func filesOf(files []*modelv1.File, name string) (found []*modelv1.File) {
	for _, file := range files {
		if rest, ok := strings.CutPrefix(file.GetPath(), name); ok && (rest == "" || rest[0] == '/') {
			found = append(found, file)
		}
	}
	return found
}

func (o origin) verify(ctx context.Context, a *modelv1.StagedArtifact, files []*modelv1.File) error {
	if len(files) == 0 {
		return errors.New("it is not among the files for this host")
	}
	if a.GetChecksum() == "" {
		return nil
	}
	checksum, err := artifact.ParseChecksum(a.GetChecksumAlgorithm(), a.GetChecksum())
	if err != nil {
		return err
	}
	if err := o.read(ctx, files[0], checksum, func() error { checksum.Reset(); return nil }); err != nil {
		return err
	}
	return checksum.Verify()
}

// read writes a file as it was packed. The working directory's copy serves, unless
// it has been changed: then the writer is rewound, and the file pulled again.
func (o origin) read(ctx context.Context, file *modelv1.File, to io.Writer, rewind func() error) error {
	local := func(_ context.Context, _ string, to io.Writer) error {
		content, err := os.OpenInRoot(o.work, file.GetPath())
		if err != nil {
			return err
		}
		defer content.Close()
		_, err = io.Copy(to, content)
		return err
	}
	if download(ctx, local, file.GetDigest(), file.GetSize(), to) == nil {
		return nil
	}
	if err := rewind(); err != nil {
		return err
	}
	return o.pull(ctx, file, to)
}
