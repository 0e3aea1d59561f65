package console

import (
	"bytes"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
	"github.com/tutti-tosca/tutti/pkg/value"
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

// page serves templates/NAME.html with what load returns. If the path has a {name},
// the page goes under that deployment's header.
func (c *console) page(path, name string, load func(*visit) (any, error)) {
	c.handle("GET "+path, func(w http.ResponseWriter, v *visit) (err error) {
		f := frame{Visit: v, Page: name}
		if v.Name != nil {
			if f.Header, err = loadDeploymentHeader(v); err != nil {
				return err
			}
		}
		if f.Content, err = load(v); err != nil {
			return err
		}
		render(w, http.StatusOK, f)
		return nil
	})
}

// render parses anew each time, since the functions are the visit's own.
func render(w http.ResponseWriter, status int, f frame) {
	var page bytes.Buffer
	parsed, err := template.New("layout.html").Funcs(template.FuncMap{
		"link": f.Visit.link, "here": f.Visit.here, "deploymentPath": deploymentPath, "pathEscape": url.PathEscape,
		"name": export.Name, "when": when, "value": valueText, "join": strings.Join, "line": printable.Line, "text": printable.Text,
	}).ParseFS(files, "templates/layout.html", "templates/header.html", "templates/"+f.Page+".html")
	if err == nil {
		err = parsed.Execute(&page, f)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w)
}

func when(t *timestamppb.Timestamp) string {
	if t == nil {
		return "never"
	}
	return t.AsTime().Format(time.DateTime) + " UTC"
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

func valueText(v *modelv1.Value) string {
	switch {
	case v.GetSensitive():
		return "(sensitive)"
	case value.IsNull(v):
		return "(not set)"
	}
	return value.String(v)
}
