package container

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/docker"
)

// maxManifestSize bounds the list of images in an archive.
const maxManifestSize = 1 << 20

// imageName is the name of an image that is built or loaded for this node.
// Removing it never takes an image that has another name too.
func (j *job) imageName() string {
	return "tutti-" + strings.ToLower(j.task.GetId().GetUid()) + ":" + j.text("INSTANCE")
}

// ensureImage builds, loads or pulls the container's image, and returns its name.
func (j *job) ensureImage(ctx context.Context) (string, error) {
	file := j.text("image_path")
	if file == "" {
		return j.findImage(ctx)
	}
	source, err := os.OpenInRoot(j.directory, file)
	if err != nil {
		return "", err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return "", err
	}
	if info.IsDir() {
		return j.imageName(), j.buildImage(ctx, file)
	}
	j.printf("loading %s", file)
	archive := streamArchive(func(w *tar.Writer) error { return rename(w, source, j.imageName()) })
	defer archive.Close()
	if err := j.engine.LoadImage(ctx, archive); err != nil {
		return "", fmt.Errorf("cannot load %s: %w", file, err)
	}
	return j.imageName(), nil
}

func (j *job) buildImage(ctx context.Context, folder string) error {
	from := filepath.Join(j.directory, folder)
	sent, err := buildFilter(os.DirFS(from), j.text("dockerfile"))
	if err != nil {
		return fmt.Errorf("cannot build %s: %w", folder, err)
	}
	j.printf("building %s", folder)
	archive := streamArchive(func(w *tar.Writer) error { return addBuildFolder(w, from, sent) })
	defer archive.Close()
	build := docker.Build{Tag: j.imageName(), Dockerfile: j.text("dockerfile"), Arguments: variables(j.input("build_arguments"))}
	return j.engine.BuildImage(ctx, archive, build, j.log)
}

// findImage pulls a named image, unless the engine has it.
func (j *job) findImage(ctx context.Context) (string, error) {
	name := j.text("image")
	qualified := path.Join(j.text("registry"), name)
	for _, candidate := range []string{qualified, name} {
		if has, err := j.engine.HasImage(ctx, candidate); has || err != nil {
			return candidate, err
		}
	}
	j.printf("pulling %s", qualified)
	return qualified, j.engine.PullImage(ctx, qualified)
}

// rename copies what `docker save` wrote, with another name for its image. Loaded
// as it is, the archive would take its names from any images that have them.
func rename(w *tar.Writer, saved io.Reader, name string) error {
	saved, err := decompress(saved)
	if err != nil {
		return err
	}
	renamed := false
	for r := tar.NewReader(saved); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) && renamed {
			return nil
		}
		if err != nil {
			return errors.New("it is not an archive that `docker save` wrote")
		}
		switch path.Clean(header.Name) {
		case "repositories", "index.json", "oci-layout": // these name the image too
		case "manifest.json":
			renamed, err = true, renameInManifest(w, r, name)
		default:
			err = addEntry(w, header, r)
		}
		if err != nil {
			return err
		}
	}
}

func decompress(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}

func renameInManifest(w *tar.Writer, manifest io.Reader, name string) error {
	var images []map[string]any
	if err := json.NewDecoder(io.LimitReader(manifest, maxManifestSize)).Decode(&images); err != nil {
		return fmt.Errorf("manifest.json: %w", err)
	}
	if len(images) != 1 || images[0] == nil {
		return fmt.Errorf("it holds %d images, and a container needs one", len(images))
	}
	images[0]["RepoTags"] = []string{name}
	text, err := json.Marshal(images)
	if err != nil {
		return err
	}
	return addText(w, "manifest.json", string(text))
}
