package digest

import (
	"bytes"
	"crypto/sha256"
)

const length = len(prefix) + 2*sha256.Size

// Finder reports each digest that is spelled out in what is written to it, even
// one that two writes share.
type Finder struct {
	Found func(digest string)
	// tail is the end of what came before, too short to hold a whole digest.
	tail []byte
}

// Write never fails.
func (f *Finder) Write(data []byte) (int, error) {
	f.tail = append(f.tail, data[:min(len(data), length-1)]...)
	f.search(f.tail)
	f.search(data)
	end := f.tail
	if len(data) >= length {
		end = data
	}
	f.tail = append(f.tail[:0], end[max(0, len(end)-length+1):]...)
	return len(data), nil
}

func (f *Finder) search(data []byte) {
	for {
		start := bytes.Index(data, []byte(prefix))
		if start < 0 || start+length > len(data) {
			return
		}
		candidate := string(data[start : start+length])
		if _, ok := Hex(candidate); ok {
			f.Found(candidate)
		}
		data = data[start+len(prefix):]
	}
}
