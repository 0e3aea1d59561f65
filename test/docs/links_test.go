// Package docs_test checks that the manual holds together.
package docs_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/test/harness"
)

var (
	fenced      = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\p{L}\p{N}_ -]`)
)

// page is what a Markdown file points at, and what can be pointed at in it.
type page struct {
	links   []target
	anchors map[string]bool
}

// target is where a relative link leads, from the root of the tree.
type target struct{ file, anchor string }

func parse(name, markdown string) page {
	prose := fenced.ReplaceAllString(markdown, "")
	p := page{anchors: map[string]bool{"": true}}
	for _, match := range heading.FindAllStringSubmatch(prose, -1) {
		// GitHub's rule, by which repeated headings are numbered.
		slug := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		anchor := slug
		for n := 1; p.anchors[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", slug, n)
		}
		p.anchors[anchor] = true
	}
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose, ""), -1) {
		switch file, anchor, _ := strings.Cut(match[1], "#"); {
		case file == "":
			p.links = append(p.links, target{name, anchor})
		case !strings.Contains(file, ":"):
			p.links = append(p.links, target{path.Join(path.Dir(name), file), anchor})
		}
	}
	return p
}

// faults lists the links that lead nowhere, and the pages of docs/ to which no links lead from the README.
func faults(t *testing.T, tree fs.FS) (found []string) {
	t.Helper()
	names, pages := read(t, tree)
	reached := map[string]bool{}
	reach("README.md", pages, reached)
	for _, name := range names {
		if path.Dir(name) == "docs" && !reached[name] {
			found = append(found, name+": the README does not lead here")
		}
		for _, to := range pages[name].links {
			if _, err := fs.Stat(tree, to.file); err != nil {
				found = append(found, fmt.Sprintf("%s: there is no %s", name, to.file))
			} else if other, ok := pages[to.file]; ok && !other.anchors[to.anchor] {
				found = append(found, fmt.Sprintf("%s: %s has no heading #%s", name, to.file, to.anchor))
			}
		}
	}
	return found
}

func read(t *testing.T, tree fs.FS) (names []string, pages map[string]page) {
	t.Helper()
	pages = map[string]page{}
	for _, pattern := range []string{"*.md", "*/*.md", "examples/*/*.md"} {
		matches, err := fs.Glob(tree, pattern)
		harness.Check(t, err)
		names = append(names, matches...)
	}
	for _, name := range names {
		content, err := fs.ReadFile(tree, name)
		harness.Check(t, err)
		pages[name] = parse(name, string(content))
	}
	return names, pages
}

func reach(name string, pages map[string]page, reached map[string]bool) {
	if reached[name] {
		return
	}
	reached[name] = true
	for _, to := range pages[name].links {
		reach(to.file, pages, reached)
	}
}

func TestEveryLinkResolvesAndEveryPageIsLinked(t *testing.T) {
	for _, fault := range faults(t, os.DirFS(harness.Path(t, "."))) {
		t.Error(fault)
	}
}

func TestFaultsAreFound(t *testing.T) {
	tree := fstest.MapFS{
		"README.md":     {Data: []byte("[a](docs/a.md#the-x_y-key) [b](docs/a.md#comment) ![c](c.png) `[d](d.md)` [e](https://example.com)\n")},
		"docs/a.md":     {Data: []byte("# The `x_y` key\n```sh\n# comment\n```\n[up](../README.md) [here](#gone)\n")},
		"docs/alone.md": {Data: []byte("# Alone\n")},
	}
	want := []string{
		"README.md: docs/a.md has no heading #comment",
		"README.md: there is no c.png",
		"docs/a.md: docs/a.md has no heading #gone",
		"docs/alone.md: the README does not lead here",
	}
	if difference := cmp.Diff(want, faults(t, tree)); difference != "" {
		t.Error(difference)
	}
}
