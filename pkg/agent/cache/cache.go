// Package cache keeps the files that an agent has pulled, by digest and across
// deployments, within a size limit. Content is only ever copied out of it, so
// nothing that a script does to its copy comes back.
package cache

import (
	"container/list"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tutti-tosca/tutti/pkg/digest"
)

// blockSize is the least that a file takes on disk.
const blockSize = 4 << 10

// ErrDamaged means that what was copied is wrong, and has left the cache. It is worth a retry.
var ErrDamaged = errors.New("the cached copy was damaged")

// Fetch streams the content that has a digest.
type Fetch = func(ctx context.Context, digest string, to io.Writer) error

// Cache is safe for concurrent use. It only spares work, so a file that cannot be kept is no error.
type Cache struct {
	folder string
	limit  uint64

	mu      sync.Mutex
	used    uint64
	order   list.List // of entries, the least recently used first
	entries map[string]*list.Element
}

type entry struct {
	name string
	size uint64
}

// Open reads a cache's folder, and brings it within a limit in bytes. With a limit of zero nothing is kept.
func Open(folder string, limit uint64) *Cache {
	c := &Cache{folder: folder, limit: limit, entries: map[string]*list.Element{}}
	found, _ := os.ReadDir(folder)
	var files []fs.FileInfo
	for _, file := range found {
		if info, err := file.Info(); err == nil && filepath.Ext(file.Name()) == "" {
			files = append(files, info)
		} else {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files {
		if size := max(uint64(file.Size()), blockSize); c.reserve(size) {
			c.entries[file.Name()] = c.order.PushBack(entry{file.Name(), size})
		} else {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
	return c
}

// Copy writes content of a known size from the cache, or else from fetch.
func (c *Cache) Copy(ctx context.Context, sum string, size uint64, fetch Fetch, to io.Writer) error {
	name, ok := digest.Hex(sum)
	if !ok {
		return fetch(ctx, sum, to)
	}
	file := c.use(name)
	if file == nil {
		return c.fill(ctx, sum, entry{name, max(size, blockSize)}, fetch, to)
	}
	defer file.Close()
	hasher := digest.NewHasher()
	if _, err := io.Copy(io.MultiWriter(to, hasher), io.LimitReader(file, int64(size))); err != nil || hasher.Digest() == sum {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(name)
	return ErrDamaged
}

// use opens a file, which may then be evicted without harm. It returns nil if there is none.
func (c *Cache) use(name string) *os.File {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[name] == nil {
		return nil
	}
	file, err := os.Open(filepath.Join(c.folder, name))
	if err != nil {
		c.drop(name)
		return nil
	}
	c.order.MoveToBack(c.entries[name])
	_ = os.Chtimes(file.Name(), time.Time{}, time.Now())
	return file
}

func (c *Cache) fill(ctx context.Context, sum string, e entry, fetch Fetch, to io.Writer) error {
	if !c.reserve(e.size) {
		return fetch(ctx, sum, to)
	}
	kept := false
	_ = os.MkdirAll(c.folder, 0o700)
	file, err := os.CreateTemp(c.folder, "*.part")
	if err == nil {
		hasher, draft := digest.NewHasher(), &bystander{to: file}
		err = fetch(ctx, sum, io.MultiWriter(to, hasher, draft))
		kept = errors.Join(err, draft.err, file.Close()) == nil && hasher.Digest() == sum
		defer os.Remove(file.Name())
	} else {
		err = fetch(ctx, sum, to)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept && c.entries[e.name] == nil && os.Rename(file.Name(), filepath.Join(c.folder, e.name)) == nil {
		c.entries[e.name] = c.order.PushBack(e)
	} else {
		c.used -= e.size
	}
	return err
}

// reserve makes room before a file arrives, so that the limit holds meanwhile too.
func (c *Cache) reserve(size uint64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for size <= c.limit && c.used+size > c.limit && c.order.Len() > 0 {
		oldest, _ := c.order.Front().Value.(entry)
		c.drop(oldest.name)
	}
	if c.used+size > c.limit {
		return false
	}
	c.used += size
	return true
}

// drop needs c.mu.
func (c *Cache) drop(name string) {
	if element := c.entries[name]; element != nil {
		dropped, _ := c.order.Remove(element).(entry)
		c.used -= dropped.size
		delete(c.entries, name)
		_ = os.Remove(filepath.Join(c.folder, name))
	}
}

// bystander is a writer whose failure does not stop the others.
type bystander struct {
	to  io.Writer
	err error
}

func (b *bystander) Write(data []byte) (int, error) {
	if b.err == nil {
		_, b.err = b.to.Write(data)
	}
	return len(data), nil
}
