// Package artifact says where an artifact is at each stage of its way to a host,
// and how its checksum is computed. It does no I/O.
package artifact

import (
	"cmp"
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

// fetchedFolder is where a package keeps the artifacts that came from URLs.
const fetchedFolder = "tutti-artifacts"

// Repositories are those of a template or a model, by name.
type Repositories = map[string]*modelv1.Repository

// IsURL reports whether a file is named by a URL, not by a path.
func IsURL(file string) bool { return strings.Contains(file, "://") }

// IsRemote reports whether an artifact comes from a URL or a repository.
func IsRemote(a *modelv1.Artifact) bool {
	return a.GetRepository() != "" || IsURL(a.GetFile())
}

// Shown returns a URL, or a file in a repository, without its login and with a stand-in
// for its query, which is often a signature. Different queries may be different files, so they stay different.
func Shown(text string) string {
	if address, err := url.Parse(text); err == nil && address.User != nil {
		address.User = nil
		text = address.String()
	}
	if bare, query, found := strings.Cut(text, "?"); found {
		return bare + "?withheld-" + shortHash(query)
	}
	return text
}

func shortHash(text string) string {
	hash := sha256.Sum256([]byte(text))
	return hex.EncodeToString(hash[:8])
}

// URL returns where a remote artifact is, as that may be shown.
func URL(repositories Repositories, a *modelv1.Artifact) (*url.URL, error) {
	return locate(repositories[a.GetRepository()].GetUrl(), a.GetFile())
}

// Source is URL with the login and the query that it takes to fetch the artifact.
func Source(repositories Repositories, a *modelv1.Artifact) (*url.URL, error) {
	repository := repositories[a.GetRepository()]
	return locate(cmp.Or(repository.GetWritten().GetText(), repository.GetUrl()), cmp.Or(a.GetWritten().GetText(), a.GetFile()))
}

// locate's errors do not repeat the URL, which may hold a secret.
func locate(repository, file string) (*url.URL, error) {
	text, whole := repository, IsURL(file)
	if whole {
		text = file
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
	return InRepository(address, file), nil
}

// InRepository returns the URL of a file in a repository. A query after the file's path replaces the repository's.
func InRepository(repository *url.URL, file string) *url.URL {
	file, query, hasQuery := strings.Cut(file, "?")
	address := repository.JoinPath(file)
	if hasQuery {
		address.RawQuery = query
	}
	return address
}

// Path returns where an artifact is in the package, and so in a working directory.
func Path(repositories Repositories, a *modelv1.Artifact) string {
	if !IsRemote(a) {
		return a.GetFile()
	}
	address, err := URL(repositories, a)
	if err != nil {
		return a.GetFile()
	}
	return FetchedPath(fetchedFolder, address, "artifact")
}

// FetchedPath gives each URL a path of its own in a folder, whoever logged in to read it.
// The path ends in the URL's file name, or in fallback if no file can have that.
func FetchedPath(folder string, address *url.URL, fallback string) string {
	const longestName = 200
	bare := *address
	bare.User, bare.Fragment = nil, ""
	name := path.Base(address.Path)
	if !fs.ValidPath(name) || name == "." || len(name) > longestName || strings.ContainsAny(name, "\x00\\") {
		name = fallback
	}
	return path.Join(folder, shortHash(bare.String()), name)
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
