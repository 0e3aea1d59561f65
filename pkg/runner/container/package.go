package container

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/checkout"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// A package reaches a container's working directory in two steps, since the engine
// can neither rename nor remove: the helper sends it, and the process inside receives it.
const (
	incomingDir   = home + "/incoming"
	incomingFiles = incomingDir + "/files"
	incomingList  = incomingDir + "/manifest"
	// heldDir has the manifest whose files are in the working directory, if that is known.
	heldDir = home + "/held"

	// theTask is a name for any task, as a container runs one at a time.
	theTask = "task"
)

func heldPath(task *modelv1.Task) string { return path.Join(heldDir, task.GetManifest()) }

// sendPackage copies in the package's files, unless the container has them, and
// nothing that scripts on the host have put beside them.
func (j *job) sendPackage(ctx context.Context, id string) error {
	if has, err := j.engine.HasFile(ctx, id, heldPath(j.task)); has || err != nil {
		return err
	}
	list := os.Getenv(filesVariable)
	files, err := readManifest(list)
	if err != nil {
		return err
	}
	archive := streamArchive(func(w *tar.Writer) error {
		for _, file := range files {
			err := addFile(w, filepath.Join(j.directory, file.GetPath()), incomingPath(file)[1:])
			// A script on the host may have removed or moved a file that was meant for it.
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return addFile(w, list, incomingList[1:])
	})
	defer archive.Close()
	return j.engine.CopyIn(ctx, id, "/", archive)
}

// incomingPath has the digest, so that what an interrupted task left is never taken for another file.
func incomingPath(file *modelv1.File) string {
	return path.Join(incomingFiles, file.GetDigest(), file.GetPath())
}

// receivePackage gives the working directory the task's files.
func receivePackage(files *checkout.Checkout, task *modelv1.Task) error {
	list := heldPath(task)
	if _, err := os.Stat(list); err != nil {
		list = incomingList
		if err := errors.Join(os.RemoveAll(heldDir), os.Mkdir(heldDir, 0o700)); err != nil {
			return err
		}
	}
	err := files.Enter(context.Background(), theTask, checkout.Request{
		Revision: task.GetRevision(), Manifest: task.GetManifest(), Write: writeIncoming,
		Files: func(context.Context) ([]*modelv1.File, error) { return readManifest(list) },
	})
	if err == nil && list == incomingList && files.AtNewest() {
		err = os.Rename(list, heldPath(task))
	}
	return errors.Join(err, os.RemoveAll(incomingDir))
}

func writeIncoming(_ context.Context, file *modelv1.File, to io.Writer) error {
	content, err := os.Open(incomingPath(file))
	if errors.Is(err, fs.ErrNotExist) {
		return checkout.ErrLeftOut
	}
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(to, content)
	return err
}

func readManifest(path string) ([]*modelv1.File, error) {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	manifest := &modelv1.Manifest{}
	err = proto.Unmarshal(encoded, manifest)
	return manifest.GetFiles(), err
}
