package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

const uploadChunk = 256 << 10

// supplying makes a request that names files by digest. If the orchestrator lacks
// some, it uploads them and asks again. That is needed once at the most.
func supplying[Response interface{ GetMissing() []string }](ask func() (Response, error), upload func(digests []string) error) (Response, error) {
	response, err := ask()
	if err != nil || len(response.GetMissing()) == 0 {
		return response, err
	}
	if err := upload(response.GetMissing()); err != nil {
		return response, err
	}
	if response, err = ask(); err == nil && len(response.GetMissing()) > 0 {
		err = errors.New("the orchestrator still lacks files that were uploaded to it")
	}
	return response, err
}

// uploadFrom returns a function that uploads some of a template's files.
func (a *app) uploadFrom(ctx context.Context, s *session, t *template, pkg *modelv1.Package) func(digests []string) error {
	return func(digests []string) error {
		paths := make(map[string]string, len(pkg.GetFiles()))
		for _, file := range pkg.GetFiles() {
			paths[file.GetDigest()] = file.GetPath()
		}
		return a.upload(ctx, s, digests, paths, t.Files.Open)
	}
}

// upload takes the path of each file by its digest.
func (a *app) upload(ctx context.Context, s *session, digests []string, paths map[string]string, open func(string) (fs.File, error)) error {
	for _, digest := range digests {
		err := s.do(ctx, func(ctx context.Context, c client) error {
			content, err := open(paths[digest])
			if err != nil {
				return err
			}
			defer content.Close()
			return a.send(ctx, c, digest, content)
		})
		if err != nil {
			return fmt.Errorf("upload %s: %w", paths[digest], err)
		}
	}
	return nil
}

func (a *app) send(ctx context.Context, c client, digest string, content io.Reader) error {
	stream, err := c.Upload(ctx)
	if err != nil {
		return err
	}
	// When Send fails, CloseAndRecv has the reason.
	for more := true; more; digest = "" {
		chunk := bytes.NewBuffer(make([]byte, 0, uploadChunk+bytes.MinRead))
		size, err := chunk.ReadFrom(io.LimitReader(content, uploadChunk))
		if err != nil {
			return err
		}
		more = stream.Send(&orchestratorv1.UploadRequest{Project: a.project, Digest: digest, Data: chunk.Bytes()}) == nil && size == uploadChunk
	}
	_, err = stream.CloseAndRecv()
	return err
}
