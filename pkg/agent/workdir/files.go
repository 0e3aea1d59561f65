package workdir

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/tutti-tosca/tutti/pkg/agent/cache"
	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func modeOf(file *modelv1.File) fs.FileMode {
	if file.GetExecutable() {
		return 0o755
	}
	return 0o644
}

// origin is where a deployment's files can be had.
type origin struct {
	work  string
	cache *cache.Cache
	fetch Fetch
}

// pull writes a file from the cache, or else from the orchestrator.
func (o origin) pull(ctx context.Context, file *modelv1.File, to io.Writer) error {
	cached := func(ctx context.Context, sum string, to io.Writer) error {
		return o.cache.Copy(ctx, sum, file.GetSize(), o.fetch, to)
	}
	return download(ctx, cached, file.GetDigest(), file.GetSize(), to)
}

func download(ctx context.Context, fetch Fetch, want string, limit uint64, to io.Writer) error {
	hasher := digest.NewHasher()
	if err := fetch(ctx, want, &limitedWriter{io.MultiWriter(to, hasher), limit}); err != nil {
		return err
	}
	if hasher.Digest() != want {
		return errors.New("the content does not match its digest")
	}
	return nil
}

type limitedWriter struct {
	to   io.Writer
	room uint64
}

func (w *limitedWriter) Write(data []byte) (int, error) {
	if uint64(len(data)) > w.room {
		return 0, errors.New("the content is larger than it should be")
	}
	w.room -= uint64(len(data))
	return w.to.Write(data)
}
