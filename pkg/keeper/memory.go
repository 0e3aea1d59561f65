package keeper

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// MaxFileSize is the most that a program may leave in a memory file, unless
	// its command says otherwise.
	MaxFileSize = 256 << 10
	// fileCheckInterval is how soon a runaway writer is stopped. The kernel has
	// no size limit for one file that may also be truncated and appended to.
	fileCheckInterval = 100 * time.Millisecond
)

// memoryFile passes data to or from a program without touching the disk.
type memoryFile struct {
	*os.File
	variable string
	returned bool
	limit    int64
}

// path can be opened by any of the program's descendants, whichever descriptors
// they have closed. It goes through the calling thread, which ends with the job:
// a daemon that uses it later cannot reach a file that has taken its number.
func (f memoryFile) path() string {
	return fmt.Sprintf("/proc/%d/task/%d/fd/%d", os.Getpid(), unix.Gettid(), f.Fd())
}

type memoryFiles []memoryFile

// createMemoryFiles returns files to close even with an error.
func createMemoryFiles(contents map[string][]byte, limit int64) (memoryFiles, error) {
	var files memoryFiles
	for variable, content := range contents {
		fd, err := unix.MemfdCreate(variable, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
		if err != nil {
			return files, fmt.Errorf("cannot create $%s: %w", variable, err)
		}
		file := memoryFile{os.NewFile(uintptr(fd), variable), variable, len(content) == 0, limit}
		files = append(files, file)
		if _, err := file.WriteAt(content, 0); err != nil {
			return files, err
		}
	}
	return files, nil
}

func (files memoryFiles) environment() []string {
	var variables []string
	for _, f := range files {
		variables = append(variables, f.variable+"="+f.path())
	}
	return variables
}

// confine makes further writes to an oversize file fail.
func (files memoryFiles) confine() {
	for _, f := range files {
		if info, err := f.Stat(); err == nil && info.Size() > f.limit {
			_, _ = unix.FcntlInt(f.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_GROW|unix.F_SEAL_SHRINK)
		}
	}
}

func (files memoryFiles) collect() (map[string][]byte, error) {
	// A daemon that has a file open must not fill memory with nobody watching.
	for _, f := range files {
		_, _ = unix.FcntlInt(f.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_GROW)
	}
	contents := map[string][]byte{}
	for _, f := range files {
		if !f.returned {
			continue
		}
		content, err := io.ReadAll(io.LimitReader(f, f.limit+1))
		if err != nil {
			return nil, err
		}
		if int64(len(content)) > f.limit {
			return nil, fmt.Errorf("its outputs are larger than the limit of %d KiB", f.limit>>10)
		}
		contents[f.variable] = content
	}
	return contents, nil
}

func (files memoryFiles) close() {
	for _, f := range files {
		f.Close()
	}
}
