package embedded

import (
	"os"
	"sync"
)

// maxLogSize is the size at which the log replaces its one predecessor.
const maxLogSize = 4 << 20

// logFile is the services' log. Only the holder of the home's lock writes it.
type logFile struct {
	mu   sync.Mutex
	path string
}

// Write opens the file for each record, since a healthy host writes very few.
func (l *logFile) Write(record []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if info, err := os.Stat(l.path); err == nil && info.Size()+int64(len(record)) > maxLogSize {
		if err := os.Rename(l.path, l.path+".1"); err != nil {
			return 0, err
		}
	}
	file, err := os.OpenFile(l.path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Write(record)
}
