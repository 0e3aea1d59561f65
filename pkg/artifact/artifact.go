// Package artifact says where an artifact is at each stage of its way to a host,
// and how its checksum is computed. It does no I/O.
package artifact

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// FetchedFolder is where a package keeps the artifacts that came from URLs.
const FetchedFolder = "tutti-artifacts"

// Repositories are those of a template or a model, by name.
type Repositories = map[string]*modelv1.Repository

// IsRemote reports whether an artifact comes from a URL or a repository.
func IsRemote(a *modelv1.Artifact) bool {
	return a.GetRepository() != "" || strings.Contains(a.GetFile(), "://")
}

// URL returns where a remote artifact is. An error does not repeat the URL, which may hold a secret.
func URL(repositories Repositories, a *modelv1.Artifact) (*url.URL, error) {
	whole := strings.Contains(a.GetFile(), "://")
	text := a.GetFile()
	if !whole {
		text = repositories[a.GetRepository()].GetUrl()
	}
	address, err := url.Parse(text)
	switch {
	case err != nil:
		return nil, errors.New("its URL is not valid")
	case address.Scheme != "http" && address.Scheme != "https":
		return nil, errors.New("only http and https URLs are fetched")
	case whole:
		return address, nil
	}
	file, query, hasQuery := strings.Cut(a.GetFile(), "?")
	if hasQuery {
		address.RawQuery = query
	}
	return address.JoinPath(file), nil
}

// Path returns where an artifact is in the package, and so in a working directory.
// Each URL has a path of its own, whoever logged in to read it.
func Path(repositories Repositories, a *modelv1.Artifact) string {
	if !IsRemote(a) {
		return a.GetFile()
	}
	address, err := URL(repositories, a)
	if err != nil {
		return a.GetFile()
	}
	const longestName = 200
	address.User, address.Fragment = nil, ""
	hash := sha256.Sum256([]byte(address.String()))
	name := path.Base(address.Path)
	if !fs.ValidPath(name) || name == "." || len(name) > longestName || strings.ContainsAny(name, "\x00\\") {
		name = "artifact"
	}
	return path.Join(FetchedFolder, hex.EncodeToString(hash[:8]), name)
}

// Destination returns where a deploy_path or a location puts a file of the package:
// an absolute path, or one from the working directory. A final slash names a folder to put it in.
func Destination(file, location string) string {
	if strings.HasSuffix(location, "/") {
		location += path.Base(file)
	}
	if path.IsAbs(location) {
		return path.Clean(location)
	}
	folder, _ := source.SplitPart(file)
	return path.Join(folder, location)
}
