package vnfpkg

import (
	"bufio"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/fetch"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/tutti"
	"github.com/tutti-tosca/tutti/pkg/vnfd"
)

const (
	// maxArchive is the most bytes that an archive may have.
	maxArchive = 8 << 30
	// maxShown is how many of a package's errors its refusal lists.
	maxShown       = 20
	parallelWrites = 8
)

// takeIn checks an archive, and stores its files if admit accepts its VNFD's id.
// The faults of the package are fault.ErrInvalid.
func (l *Library) takeIn(ctx context.Context, project string, archive io.Reader, admit func(vnfdID string) error) (*nfvv1.PackageContent, error) {
	// A zip is read from its end, so it cannot be checked as it arrives.
	file, err := os.CreateTemp("", "tutti-*.csar")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	sum, err := spool(file, archive)
	if err != nil {
		return nil, err
	}
	options := tutti.Options{ProfilePath: l.config.ProfilePath, Trust: l.config.Roots}
	if l.config.Send != nil {
		options.Fetch = fetch.Through(l.config.Send)
	}
	service, err := tutti.Open(ctx, file.Name(), options)
	if err != nil {
		return nil, unreadable(err)
	}
	defer service.Close()
	if service.Template == nil {
		return nil, refusal(service.Diagnostics)
	}
	descriptor, err := vnfd.Read(service.Template)
	if err != nil {
		return nil, err
	}
	if err := admit(descriptor.Product.GetVnfdId()); err != nil {
		return nil, err
	}
	content := &nfvv1.PackageContent{Product: descriptor.Product, Archive: sum, Wrapped: service.Seal.Wrapped, ArtifactSets: service.Seal.ArtifactSets}
	if signer := service.Seal.Signer; signer != nil {
		content.Certificate = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signer.Raw}))
	}
	if err := l.putFiles(ctx, project, service, content); err != nil {
		return nil, err
	}
	return content, l.store.PutBlob(ctx, sum, io.NewSectionReader(file, 0, maxArchive))
}

// spool copies an archive to a file, and returns its digest.
func spool(file io.Writer, archive io.Reader) (string, error) {
	buffered := bufio.NewReader(archive)
	// Anything else could be read as a loose file, which may name the files around it.
	if head, err := buffered.Peek(4); string(head) != "PK\x03\x04" && (err == nil || errors.Is(err, io.EOF)) {
		return "", fault.Newf(fault.ErrInvalid, "the content is not a zip archive with files in it")
	} else if err != nil {
		return "", brokenOff(err)
	}
	hasher := digest.NewHasher()
	size, err := io.Copy(io.MultiWriter(file, hasher), io.LimitReader(buffered, maxArchive+1))
	if err != nil {
		return "", brokenOff(err)
	}
	if size > maxArchive {
		return "", fault.Newf(fault.ErrInvalid, "the archive is larger than %d GiB", maxArchive>>30)
	}
	return hasher.Digest(), nil
}

func brokenOff(cause error) error {
	return fault.Newf(fault.ErrUnavailable, "the archive did not arrive whole: %w", cause)
}

// unreadable blames the package for a member that cannot be unpacked.
func unreadable(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok && fs.ValidPath(failed.Path) {
		return fault.Newf(fault.ErrInvalid, "the archive is damaged: %w", failed)
	}
	return err
}

func refusal(diagnostics []*modelv1.Diagnostic) error {
	var lines []string
	for _, d := range diagnostics {
		if d.GetSeverity() == modelv1.Severity_SEVERITY_ERROR {
			lines = append(lines, strings.TrimSpace(diag.Renderer{}.Text(d)))
		}
	}
	if more := len(lines) - maxShown; more > 0 {
		lines = append(lines[:maxShown], fmt.Sprintf("and %d more, which `tutti validate` shows", more))
	}
	return fault.Newf(fault.ErrInvalid, "the package is refused:\n%s", strings.Join(lines, "\n"))
}

// putFiles stores the package as a deployment's is stored, and notes the digests in content.
func (l *Library) putFiles(ctx context.Context, project string, service *tutti.Service, content *nfvv1.PackageContent) error {
	pkg, err := service.Pack(&diag.List{})
	if err != nil {
		return unreadable(err)
	}
	pkg = source.Definitions(pkg)
	artifacts := &modelv1.Manifest{}
	writes, writing := errgroup.WithContext(ctx)
	writes.SetLimit(parallelWrites)
	for _, file := range pkg.GetFiles() {
		if !file.GetDefinition() {
			artifacts.Files = append(artifacts.Files, file)
		}
		if file.Content != nil {
			continue
		}
		writes.Go(func() error {
			reader, err := service.Files.Open(file.GetPath())
			if err != nil {
				return err
			}
			defer reader.Close()
			return l.store.Upload(writing, project, file.GetDigest(), reader)
		})
	}
	if err := writes.Wait(); err != nil {
		return err
	}
	if content.Artifacts, err = l.store.PutMessage(ctx, artifacts); err != nil {
		return err
	}
	content.Package, err = l.store.PutMessage(ctx, pkg)
	return err
}
