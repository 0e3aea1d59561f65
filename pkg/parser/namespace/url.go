package namespace

import (
	"net/url"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// Fetched is a file that was read from a URL.
type Fetched struct {
	Content []byte
	// URL is where the file was, after any redirects. Its own imports are relative to it.
	URL *url.URL
	// Stale says why the server could not be asked, if Content is an earlier copy.
	Stale error
}

// Redact prints a URL without the parts that may be secret.
func Redact(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

func (s *Scope) isFetched() bool { return strings.HasPrefix(s.File.Path, fetchedFolder) }

// resolveURL reads a URL, which in a fetched file may be relative. It returns nil after an error.
func (s *Scope) resolveURL(file syntax.Name) *url.URL {
	address, err := url.Parse(file.Text)
	if err == nil && s.isFetched() {
		var base *url.URL
		if base, err = s.url(); err == nil {
			address = base.ResolveReference(address)
		}
	}
	switch {
	case err != nil:
		// The error repeats the URL, password and all.
		s.set.diagnostics.Errorf(diag.InvalidSyntax, file.Range, "this is not a valid URL")
	case address.Scheme == "file" || address.Host == "" && s.isFetched():
		s.set.refuseLocal(file)
	default:
		return address
	}
	return nil
}

// url returns where a fetched file came from.
func (s *Scope) url() (*url.URL, error) {
	if fetched := s.set.fetched[s.File.Path]; fetched != nil {
		return fetched.URL, nil
	}
	return url.Parse(s.set.readLedger().URLs[s.File.Path])
}

func (s *Set) refuseLocal(file syntax.Name) {
	s.diagnostics.Errorf(diag.UnreadableFile, file.Range, "a fetched file cannot name a local one")
}

// fetch returns the path that a URL's content has in the package, or "" after an error.
func (s *Set) fetch(address *url.URL, wanted syntax.Name, depth int) string {
	const vendor = "put a file of that name in the package or on the profile path"
	switch {
	case address.Scheme != "http" && address.Scheme != "https":
		s.diagnostics.Errorf(diag.Unsupported, wanted.Range, "only http and https URLs are fetched, not %s", address.Scheme).Hintf(vendor)
		return ""
	case s.options.Fetch == nil:
		s.diagnostics.Errorf(diag.FetchFailed, wanted.Range, "%s is not in the package, and nothing is fetched here", Redact(address)).
			Hintf("put a file of that name in the package")
		return ""
	case s.fetched[fetchedPath(address)] == nil && !s.hasRoom(wanted.Range, depth):
		return ""
	}
	fetched, err := s.options.Fetch(address)
	if err != nil {
		s.diagnostics.Errorf(diag.FetchFailed, wanted.Range, "cannot fetch %s: %v", Redact(address), err).Hintf(vendor)
		return ""
	}
	if fetched.Stale != nil {
		s.diagnostics.Warnf(diag.StaleImport, wanted.Range, "cannot fetch %s, so an earlier copy is read: %v", Redact(address), fetched.Stale)
	}
	name := fetchedPath(fetched.URL)
	if s.fetched[name] == nil {
		s.fetched[name] = fetched
		s.readLedger().URLs[name] = Redact(fetched.URL)
	}
	return name
}

func fetchedPath(address *url.URL) string {
	return artifact.FetchedPath(fetchedFolder, address, "import.yaml")
}
