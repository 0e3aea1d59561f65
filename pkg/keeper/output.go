package keeper

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

const (
	// Of a program's output, the first headSize and the last endSize bytes are kept.
	headSize = 8 << 20
	endSize  = 64 << 10
	// The bounds of Exit.tail.
	tailSize  = 4 << 10
	tailLines = 40
)

// capture records a pipe until it closes or its read deadline passes, and
// returns the last lines.
func capture(pipe *os.File, out *spool, secrets [][]byte) []byte {
	masked := &masker{secrets: secrets, out: out}
	if _, err := io.Copy(masked, pipe); errors.Is(err, os.ErrDeadlineExceeded) {
		// All that the program wrote is in the pipe by now, however late this
		// goroutine runs. A daemon may write for ever, so only that much is read.
		_ = pipe.SetReadDeadline(time.Time{})
		_, _ = io.CopyN(masked, pipe, buffered(pipe))
	}
	masked.flush()
	out.close()
	return lastLines(out.end)
}

// buffered returns how many bytes wait in a pipe.
func buffered(pipe *os.File) int64 {
	var size uint32
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { size, _ = unix.IoctlGetUint32(int(fd), unix.TIOCINQ) })
	}
	return int64(size)
}

// spool writes the start and the end of a program's output to a file. A write
// never fails: a full disk must not hold up the program.
type spool struct {
	path  string
	grown func()

	file    *os.File
	size    int    // of the file
	skipped int    // bytes that came after the file stopped growing
	end     []byte // at least the last endSize bytes
}

func (s *spool) Write(data []byte) (int, error) {
	if len(s.end) > 4*endSize {
		s.end = append(s.end[:0], s.end[len(s.end)-endSize:]...)
	}
	s.end = append(s.end, data...)
	if s.skipped > 0 {
		s.skipped += len(data)
		return len(data), nil
	}
	s.skipped = len(data) - s.append(data[:min(len(data), headSize-s.size)])
	if s.skipped > 0 && s.size == headSize {
		s.append(fmt.Appendf(nil, "\n[tutti: the output is over %d MiB; its end follows when the script exits]\n", headSize>>20))
	}
	return len(data), nil
}

// append returns how much it could write.
func (s *spool) append(data []byte) int {
	if len(data) == 0 {
		return 0
	}
	if s.file == nil {
		file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return 0
		}
		s.file = file
	}
	n, _ := s.file.Write(data)
	s.size += n
	s.grown()
	return n
}

func (s *spool) close() {
	if s.skipped > endSize {
		s.append(fmt.Appendf(nil, "[tutti: %d bytes left out]\n", s.skipped-endSize))
	}
	s.append(s.end[len(s.end)-min(s.skipped, endSize):])
	if s.file != nil {
		s.file.Close()
	}
}

// lastLines returns whole lines, unless the last alone is too long.
func lastLines(output []byte) []byte {
	limit := max(0, len(output)-tailSize)
	start := len(output)
	for range tailLines {
		if start == 0 {
			break
		}
		previous := bytes.LastIndexByte(output[:start-1], '\n') + 1
		if previous < limit {
			break
		}
		start = previous
	}
	if start == len(output) {
		for start = limit; start < len(output) && !utf8.RuneStart(output[start]); {
			start++
		}
	}
	return bytes.Clone(output[start:])
}
