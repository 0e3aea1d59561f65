package vnfpkg

import (
	"archive/zip"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/sol013"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Tacker's client compares these exactly, so they have no parameters.
const zipType, textType, octetsType = "application/zip", "text/plain", "application/octet-stream"

// silenceLimit is how long an upload may pause. It may take any time in all.
const silenceLimit = time.Minute

type paced struct {
	body    io.Reader
	control *http.ResponseController
}

func (p paced) Read(buffer []byte) (int, error) {
	// A connection that has no deadlines has none to move.
	_ = p.control.SetReadDeadline(time.Now().Add(silenceLimit))
	n, err := p.body.Read(buffer)
	_ = p.control.SetReadDeadline(time.Time{})
	return n, err
}

// download serves a part of an onboarded package.
func (s routes) download(send func(http.ResponseWriter, *http.Request, *nfvv1.PackageContent) error) sol013.Handler {
	return func(w http.ResponseWriter, r *http.Request, call sol013.Call) error {
		row, err := s.get(r.Context(), call.Project, r.PathValue("id"))
		if err != nil {
			return err
		}
		if row.GetContent() == nil {
			return errNotOnboarded
		}
		return send(w, r, row.GetContent())
	}
}

func (l *Library) sendArchive(w http.ResponseWriter, r *http.Request, content *nfvv1.PackageContent) error {
	w.Header().Set("Content-Type", zipType)
	return l.store.CopyBlob(r.Context(), content.GetArchive(), w)
}

func (l *Library) sendArtifact(w http.ResponseWriter, r *http.Request, content *nfvv1.PackageContent) error {
	var listed modelv1.Manifest
	if err := l.store.GetMessage(r.Context(), content.GetArtifacts(), &listed); err != nil {
		return err
	}
	for _, file := range listed.GetFiles() {
		if file.GetPath() == r.PathValue("path") {
			w.Header().Set("Content-Type", octetsType)
			return l.store.CopyBlob(r.Context(), file.GetDigest(), w)
		}
	}
	return fault.Newf(fault.ErrNotFound, "the package has no artifact %.200q", r.PathValue("path"))
}

// sendVNFD sends the definitions, with those that were drawn in.
func (l *Library) sendVNFD(w http.ResponseWriter, r *http.Request, content *nfvv1.PackageContent) error {
	var pkg modelv1.Package
	if err := l.store.GetMessage(r.Context(), content.GetPackage(), &pkg); err != nil {
		return err
	}
	files := slices.DeleteFunc(pkg.GetFiles(), func(file *modelv1.File) bool { return !file.GetDefinition() || file.Content == nil })
	accept := strings.Join(r.Header.Values("Accept"), ",")
	if strings.Contains(accept, textType) && !strings.Contains(accept, zipType) && !strings.Contains(accept, "*/*") {
		files = slices.DeleteFunc(files, func(file *modelv1.File) bool { return source.IsMetadata(file.GetPath()) })
		if len(files) != 1 {
			return sol013.Problem(http.StatusNotAcceptable, "the VNFD is in %d files; accept %s", len(files), zipType)
		}
		w.Header().Set("Content-Type", textType)
		_, err := w.Write(files[0].GetContent())
		return err
	}
	w.Header().Set("Content-Type", zipType)
	archive := zip.NewWriter(w)
	for _, file := range files {
		member, err := archive.Create(file.GetPath())
		if err == nil {
			_, err = member.Write(file.GetContent())
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
