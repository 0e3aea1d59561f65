package checkout

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// layout is the package files that a directory has. It is not changed once made.
type layout struct {
	Revision uint32 `json:"revision"`
	// Manifests are those of the revision that it has all of, by queue.
	Manifests map[string]string `json:"manifests,omitempty"`
	Files     map[string]entry  `json:"files,omitempty"`
	// Unsettled is set while files move. Those files have the content unknown.
	Unsettled bool `json:"unsettled,omitempty"`
}

// content is zero where there is no package file.
type content struct {
	Digest     string `json:"digest"`
	Size       uint64 `json:"size,omitempty"`
	Executable bool   `json:"executable,omitempty"`
}

// unknown is a digest that differs from every other.
const unknown = "unknown"

type entry struct {
	content
	// Since and Until are the first and the last revision that listed the path.
	Since uint32 `json:"since"`
	Until uint32 `json:"until"`
	// Queues are those whose manifests listed it.
	Queues []string `json:"queues,omitempty"`
}

func (l layout) serves(request Request) bool {
	return l.Revision == request.Revision && l.Manifests[request.Queue] == request.Manifest && request.Manifest != ""
}

// with returns the layout that also serves a request.
func (l layout) with(request Request, files []*modelv1.File) (layout, error) {
	next := layout{Revision: request.Revision, Manifests: map[string]string{}, Files: map[string]entry{}}
	if l.Revision == request.Revision {
		maps.Copy(next.Manifests, l.Manifests)
	}
	next.Manifests[request.Queue] = request.Manifest
	for path, e := range l.Files {
		// That the manifest lacks a file says nothing of one that was only ever for other queues.
		elsewhere := !slices.Contains(e.Queues, request.Queue) && e.Since <= request.Revision
		if elsewhere || e.Until == request.Revision {
			next.Files[path] = e
		}
	}
	for _, file := range files {
		if !filepath.IsLocal(file.GetPath()) {
			return layout{}, fmt.Errorf("the path %q leaves the working directory", file.GetPath())
		}
		e, known := l.Files[file.GetPath()]
		if !known {
			e.Since = request.Revision
		}
		if !slices.Contains(e.Queues, request.Queue) {
			e.Queues = append(slices.Clip(e.Queues), request.Queue)
		}
		e.content, e.Until = content{file.GetDigest(), file.GetSize(), file.GetExecutable()}, request.Revision
		next.Files[file.GetPath()] = e
	}
	return next, nil
}

// moving returns what holds while some paths are being changed.
func (l layout) moving(paths []string) layout {
	next := layout{Revision: l.Revision, Files: map[string]entry{}, Unsettled: true}
	maps.Copy(next.Files, l.Files)
	for _, path := range paths {
		next.Files[path] = entry{content: content{Digest: unknown}}
	}
	return next
}

// differences returns the paths at which two layouts differ.
func differences(a, b layout) (paths []string) {
	for path, e := range a.Files {
		if e.content != b.Files[path].content {
			paths = append(paths, path)
		}
	}
	for path := range b.Files {
		if _, both := a.Files[path]; !both {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// disturbs reports whether a move must wait for the tasks in the directory.
// Adding to their own revision need not.
func disturbs(from, to layout, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		digest := from.Files[path].Digest
		return from.Revision != to.Revision || digest != "" && digest != unknown
	})
}
