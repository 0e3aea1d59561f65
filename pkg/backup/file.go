package backup

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/proto"

	backupv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// A file is a heading in clear, with the format and a random id, and then frames,
// each after its length. A frame is sealed with the heading and its own number, so
// none can be changed, moved, dropped or taken from another backup.
const heading = Magic + "%d %s\n"

// Magic is how every backup starts.
const Magic = "tutti backup "

// maxFrame is twice what NATS allows for a message by default.
const maxFrame = 2 << 20

var (
	errNoBackup = errors.New("it is not a backup of Tutti")
	errWrongKey = errors.New("it was not made with this key, or its start is damaged")
	errCutShort = errors.New("it is cut short")
)

// sequence gives the labels of a file's frames.
type sequence struct {
	key     *seal.Key
	heading string
	frames  uint64
}

func (s *sequence) nextLabel() string {
	s.frames++
	return fmt.Sprint(s.heading, s.frames)
}

type writer struct {
	sequence
	to io.Writer
}

func newWriter(to io.Writer, key *seal.Key, id string) (*writer, error) {
	w := &writer{sequence{key: key, heading: fmt.Sprintf(heading, store.Format, id)}, to}
	_, err := io.WriteString(to, w.heading)
	return w, err
}

func (w *writer) write(frame *backupv1.Frame) error {
	data, err := proto.Marshal(frame)
	if err != nil {
		return err
	}
	sealed := w.key.Seal(data, w.nextLabel())
	if len(sealed) > maxFrame {
		return fmt.Errorf("the message on %s is too large for a backup", frame.GetMessage().GetSubject())
	}
	_, err = w.to.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(sealed))), sealed...))
	return err
}

type reader struct {
	sequence
	from *bufio.Reader
}

func newReader(from io.Reader, key *seal.Key) (*reader, error) {
	r := &reader{sequence{key: key}, bufio.NewReader(from)}
	line, err := r.from.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return nil, err
	}
	r.heading = string(line)
	var format int
	if _, err := fmt.Sscanf(r.heading, heading, &format, new(string)); err != nil {
		return nil, errNoBackup
	}
	if format > store.Format {
		return nil, fmt.Errorf("it has format %d, and this version of Tutti reads format %d: use a later one", format, store.Format)
	}
	return r, nil
}

func (r *reader) read() (*backupv1.Frame, error) {
	var size uint32
	if err := binary.Read(r.from, binary.BigEndian, &size); err != nil {
		return nil, cutShort(err)
	}
	if size > maxFrame {
		return nil, r.damaged()
	}
	sealed := make([]byte, size)
	if _, err := io.ReadFull(r.from, sealed); err != nil {
		return nil, cutShort(err)
	}
	data, err := r.key.Open(sealed, r.nextLabel())
	switch {
	case err != nil && r.frames == 1:
		return nil, errWrongKey
	case err != nil:
		return nil, r.damaged()
	}
	frame := &backupv1.Frame{}
	return frame, proto.Unmarshal(data, frame)
}

// each visits the frames before the last, and fails unless the file ends with that.
func (r *reader) each(visit func(*backupv1.Frame) error) error {
	for {
		frame, err := r.read()
		if err != nil {
			return err
		}
		if frame.GetEnd() {
			if _, err := r.from.ReadByte(); !errors.Is(err, io.EOF) {
				return r.damaged()
			}
			return nil
		}
		if err := visit(frame); err != nil {
			return err
		}
	}
}

func (r *reader) damaged() error { return fmt.Errorf("it is damaged, at about piece %d", r.frames) }

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}
