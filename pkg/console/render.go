package console

import (
	"bytes"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/tutti-tosca/tutti/pkg/export"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

//go:embed templates static
var files embed.FS

// frame is what the layout is given.
type frame struct {
	Visit *visit
	// Page names the template, which defines "content" and is given Content.
	Page    string
	Content any
	// Header is set on a deployment's pages.
	Header *deploymentHeader
}

// Refresh is after how many seconds the page is fetched again though nothing has told of a change.
func (f frame) Refresh() int {
	switch {
	case f.Page == "timeline" && f.Header != nil && f.Header.Running: // Its bars grow.
		return 2
	case f.Page == "agents", f.Page == "inventory": // No event tells of these.
		return 5
	default: // An event may be lost.
		return 60
	}
}

// page serves templates/NAME.html with what load returns. If the path has a {name},
// the page goes under that deployment's header.
func (c *console) page(path, name string, load func(*visit) (any, error)) {
	c.handle("GET", path, func(w http.ResponseWriter, v *visit) (err error) {
		f := frame{Visit: v, Page: name}
		if f.Content, err = load(v); err != nil {
			return err
		}
		if v.Name != nil {
			if f.Header, err = loadDeploymentHeader(v); err != nil {
				return err
			}
		}
		render(w, http.StatusOK, f)
		return nil
	})
}

func render(w http.ResponseWriter, status int, f frame) {
	page, err := execute(f.Visit, f.Page, "layout.html", f)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(page)
}

// execute fills in one of a page's templates. It parses them anew each time, since the functions are the visit's own.
func execute(v *visit, page, name string, data any) ([]byte, error) {
	parsed, err := template.New("").Funcs(template.FuncMap{
		"visit": func() *visit { return v }, "urlOf": v.urlOf, "link": v.link, "here": v.here, "again": v.again,
		"deploymentPath": deploymentPath, "pathEscape": url.PathEscape,
		"name": export.Name, "when": when, "value": valueText, "line": printable.Line, "text": printable.Text,
	}).ParseFS(files, "templates/layout.html", "templates/header.html", "templates/parts.html", "templates/"+page+".html")
	if err != nil {
		return nil, err
	}
	var filled bytes.Buffer
	err = parsed.ExecuteTemplate(&filled, name, data)
	return filled.Bytes(), err
}

// serveStyle joins the style sheets in the order of their names, which has base.css first.
func serveStyle(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	names, _ := fs.Glob(files, "static/*.css") // The pattern is sound, and embedded files can be read.
	for _, name := range names {
		sheet, _ := files.ReadFile(name)
		_, _ = w.Write(sheet)
	}
}
