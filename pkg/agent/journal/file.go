package journal

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
	"google.golang.org/protobuf/proto"

	journalv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/journal/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

const (
	label = "journal"
	// A frame starts with its length and that length's complement, which tells a
	// write that was cut short from a length that has been damaged.
	prefixSize = 8
)

var errDamaged = errors.New("a record is damaged")

// file is a sequence of framed, sealed records.
type file struct {
	path string
	key  *seal.Key

	handle  *os.File
	size    int64
	records int
}

// open passes each record to apply, up to any that is damaged. It drops a last
// record that was cut short: nothing was done on the strength of it.
func (f *file) open(apply func(*journalv1.Record) error) (err error) {
	if f.handle, err = os.OpenFile(f.path, os.O_RDWR, 0); err != nil {
		return err
	}
	data, err := io.ReadAll(f.handle)
	if err != nil {
		return err
	}
	for len(data) >= prefixSize {
		length := binary.LittleEndian.Uint32(data)
		if ^length != binary.LittleEndian.Uint32(data[4:]) {
			return errDamaged
		}
		end := prefixSize + int64(length)
		if end > int64(len(data)) {
			break
		}
		var record journalv1.Record
		plain, err := f.key.Open(data[prefixSize:end], label)
		if err != nil && f.records > 0 { // at the header, it is the wrong key
			return errDamaged
		}
		if err := errors.Join(err, proto.Unmarshal(plain, &record), apply(&record)); err != nil {
			return err
		}
		data = data[end:]
		f.size += end
		f.records++
	}
	if f.records == 0 {
		return errDamaged
	}
	if len(data) > 0 {
		return f.handle.Truncate(f.size)
	}
	return nil
}

func (f *file) encode(records ...*journalv1.Record) ([]byte, error) {
	var frames []byte
	for _, record := range records {
		plain, err := proto.Marshal(record)
		if err != nil {
			return nil, err
		}
		sealed := f.key.Seal(plain, label)
		frames = binary.LittleEndian.AppendUint32(frames, uint32(len(sealed)))
		frames = binary.LittleEndian.AppendUint32(frames, ^uint32(len(sealed)))
		frames = append(frames, sealed...)
	}
	return frames, nil
}

func (f *file) append(record *journalv1.Record) error {
	frame, err := f.encode(record)
	if err != nil {
		return err
	}
	if _, err := f.handle.WriteAt(frame, f.size); err != nil {
		return errors.Join(err, f.handle.Truncate(f.size))
	}
	f.size += int64(len(frame))
	f.records++
	return nil
}

func (f *file) sync() error {
	return os.NewSyscallError("fdatasync", unix.Fdatasync(int(f.handle.Fd())))
}

// replace leaves either the old content or the new, whatever happens.
func (f *file) replace(records []*journalv1.Record) error {
	frames, err := f.encode(records...)
	if err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(f.path))
	if err != nil {
		return err
	}
	defer dir.Close()
	draft, err := os.OpenFile(f.path+".new", os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(frames)
	if err = errors.Join(err, draft.Sync()); err == nil {
		err = os.Rename(draft.Name(), f.path)
	}
	if err != nil {
		return errors.Join(err, draft.Close(), os.Remove(draft.Name()))
	}
	f.close()
	f.handle, f.size, f.records = draft, int64(len(frames)), len(records)
	return dir.Sync()
}

func (f *file) close() {
	if f.handle != nil {
		f.handle.Close()
	}
}
