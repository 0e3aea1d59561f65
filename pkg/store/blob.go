package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
)

// Blobs do not use JetStream's object store: each of its readers is a consumer,
// and it names an object before the content can be checked.
const (
	blobPrefix = "tutti.blob."
	headPrefix = blobPrefix + "head."
)

// stallLimit ends an upload well before retention would take it for abandoned.
const stallLimit = MinGrace / 2

func (s *Store) headSubject(sum string) string { return headPrefix + s.key.Name(sum) }

func partSubject(upload string, part any) string {
	return fmt.Sprintf("%spart.%s.%v", blobPrefix, upload, part)
}

// HasBlob reports whether a blob is stored. If so, it stays for at least MinGrace.
func (s *Store) HasBlob(ctx context.Context, sum string) (bool, error) {
	if err := s.clearNote(ctx, s.key.Name(sum)); err != nil {
		return false, err
	}
	head, err := s.current(ctx, s.blobs, s.headSubject(sum))
	return head != nil, err
}

// PutBlob stores content under its digest, and refuses content with another. The
// blob stays for at least MinGrace, and then for as long as something refers to it.
func (s *Store) PutBlob(ctx context.Context, sum string, content io.Reader) error {
	head := &storev1.BlobHead{Upload: rand.Text(), Digest: sum, Leaf: true}
	hasher := digest.NewHasher()
	references := &digest.Finder{Found: func(string) { head.Leaf = false }}
	err := s.putParts(ctx, head, io.TeeReader(content, io.MultiWriter(hasher, references)))
	if err == nil && hasher.Digest() != sum {
		err = fault.Newf(fault.ErrInvalid, "the content has the digest %s, not %s", hasher.Digest(), sum)
	}
	if err == nil {
		err = s.clearNote(ctx, s.key.Name(sum))
	}
	if err != nil {
		return errors.Join(err, s.dropParts(ctx, head))
	}
	subject := s.headSubject(sum)
	data, err := s.encode(subject, head)
	if err != nil {
		return err
	}
	// After any other error the head may yet have been stored, and needs its parts.
	if _, err = s.publishAfter(ctx, subject, 0, data); errors.Is(err, ErrConflict) {
		return s.dropParts(ctx, head)
	}
	return err
}

func (s *Store) putParts(ctx context.Context, head *storev1.BlobHead, content io.Reader) (err error) {
	if head.Data, err = io.ReadAll(io.LimitReader(content, inlineLimit)); err != nil {
		return err
	}
	var part bytes.Buffer
	for {
		part.Reset()
		asked := time.Now()
		if _, err := part.ReadFrom(io.LimitReader(content, inlineLimit)); err != nil {
			return err
		}
		if time.Since(asked) > stallLimit {
			return fault.Newf(fault.ErrUnavailable, "the upload stalled for more than %v", stallLimit)
		}
		if part.Len() == 0 {
			return nil
		}
		subject := partSubject(head.GetUpload(), head.GetParts())
		head.Parts++
		if _, err := s.publish(ctx, subject, s.seal(subject, part.Bytes())); err != nil {
			return err
		}
	}
}

func (s *Store) dropParts(ctx context.Context, head *storev1.BlobHead) error {
	if head.GetParts() == 0 {
		return nil
	}
	return purge(context.WithoutCancel(ctx), s.blobs, jetstream.WithPurgeSubject(partSubject(head.GetUpload(), "*")))
}

// CopyBlob writes a blob to w, at most 512 KiB at a time.
func (s *Store) CopyBlob(ctx context.Context, sum string, w io.Writer) error {
	return s.CopyBlobFrom(ctx, sum, 0, w)
}

// CopyBlobFrom is CopyBlob without the bytes before an offset, which it does not read.
func (s *Store) CopyBlobFrom(ctx context.Context, sum string, offset uint64, w io.Writer) error {
	head, err := s.readHead(ctx, sum)
	if err != nil {
		return err
	}
	return s.copyParts(ctx, sum, head, offset, w)
}

func (s *Store) readHead(ctx context.Context, sum string) (*storev1.BlobHead, error) {
	data, err := s.blobMessage(ctx, sum, s.headSubject(sum))
	if err != nil {
		return nil, err
	}
	head := &storev1.BlobHead{}
	return head, proto.Unmarshal(data, head)
}

func (s *Store) copyParts(ctx context.Context, sum string, head *storev1.BlobHead, offset uint64, w io.Writer) error {
	if _, err := w.Write(head.GetData()[min(offset, uint64(len(head.GetData()))):]); err != nil {
		return err
	}
	offset -= min(offset, uint64(len(head.GetData())))
	for part := range head.GetParts() {
		// Every part but the last is full.
		if offset >= inlineLimit {
			offset -= inlineLimit
			continue
		}
		data, err := s.blobMessage(ctx, sum, partSubject(head.GetUpload(), part))
		if err != nil {
			return err
		}
		if _, err := w.Write(data[min(offset, uint64(len(data))):]); err != nil {
			return err
		}
		offset = 0
	}
	return nil
}

func (s *Store) blobMessage(ctx context.Context, sum, subject string) ([]byte, error) {
	message, err := last(ctx, s.blobs, subject)
	if message == nil && err == nil {
		// The copy that answered may not have it yet.
		message, err = s.current(ctx, s.blobs, subject)
	}
	if err != nil {
		return nil, err
	}
	if message == nil {
		return nil, fault.Newf(fault.ErrNotFound, "the store has no blob %s", sum)
	}
	return s.open(subject, message.Data)
}

// PutMessage stores a message as a blob, and returns its digest.
func (s *Store) PutMessage(ctx context.Context, m proto.Message) (string, error) {
	return s.PutEncoded(ctx, Encode(m))
}

// GetMessage reads what PutMessage stored.
func (s *Store) GetMessage(ctx context.Context, sum string, m proto.Message) error {
	head, err := s.readHead(ctx, sum)
	if err != nil {
		return err
	}
	data := bytes.NewBuffer(make([]byte, 0, len(head.GetData())+int(head.GetParts())*inlineLimit))
	if err := s.copyParts(ctx, sum, head, 0, data); err != nil {
		return err
	}
	return proto.Unmarshal(data.Bytes(), m)
}
