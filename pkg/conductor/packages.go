package conductor

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// parallelWrites is how many of a package's files are stored at a time.
const parallelWrites = 8

// missing returns the digests of the files that a project has yet to upload.
func (c *Conductor) missing(ctx context.Context, project string, pkg *modelv1.Package) ([]string, error) {
	var missing []string
	for _, file := range pkg.GetFiles() {
		if file.Content != nil {
			continue
		}
		stored, err := c.store.Uploaded(ctx, project, file.GetDigest())
		if err != nil {
			return nil, err
		}
		if !stored {
			missing = append(missing, file.GetDigest())
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing), nil
}

// putPackage stores each inline file that agents may fetch, and then the package.
func (c *Conductor) putPackage(ctx context.Context, pkg *modelv1.Package) (string, error) {
	var writes errgroup.Group
	writes.SetLimit(parallelWrites)
	for _, file := range pkg.GetFiles() {
		if file.Content != nil && !file.GetDefinition() {
			writes.Go(func() error { return c.store.PutBlob(ctx, file.GetDigest(), bytes.NewReader(file.GetContent())) })
		}
	}
	if err := writes.Wait(); err != nil {
		return "", err
	}
	return c.store.PutMessage(ctx, source.Definitions(pkg))
}
