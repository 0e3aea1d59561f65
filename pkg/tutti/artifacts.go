package tutti

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fetch"
	"github.com/tutti-tosca/tutti/pkg/gather"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/parser/normalize"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// FetchArtifacts downloads the artifacts that are at URLs or in repositories, for
// Pack to take. They stay in a temporary folder until Close. Credentials may read the inputs.
func (s *Service) FetchArtifacts(ctx context.Context, inputs *modelv1.Inputs) ([]*modelv1.Diagnostic, error) {
	wanted := s.unfetched()
	if len(wanted) == 0 {
		return nil, nil
	}
	repositories, findings, err := s.repositories(ctx, inputs, wanted)
	if err != nil || diag.HasErrors(findings) {
		return findings, err
	}
	if s.downloads, err = os.MkdirTemp("", "tutti-artifacts-"); err != nil {
		return nil, err
	}
	var diagnostics diag.List
	room := int64(source.MaxUnpackedSize)
	for _, a := range wanted {
		name := artifact.Path(repositories, a)
		address, _ := artifact.Source(repositories, a)
		size, err := download(ctx, address, repositories[a.GetRepository()], room, filepath.Join(s.downloads, name))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if room -= size; err != nil {
			diagnostics.Errorf(diag.FetchFailed, a.GetRange(), "cannot fetch %s: %v", namespace.Redact(address), err).
				Sensitive(a.GetWritten() != nil)
			continue
		}
		s.Files = gather.Mount(s.Files, path.Dir(name), os.DirFS(filepath.Join(s.downloads, path.Dir(name))))
		s.Artifacts = append(s.Artifacts, name)
	}
	return diagnostics.All(), nil
}

// unfetched returns one artifact for each URL that the package has no copy of. An image
// is left to its runtime or provider, and a URL that cannot be fetched to the planner.
func (s *Service) unfetched() (wanted []*modelv1.Artifact) {
	seen := map[string]bool{}
	for _, a := range normalize.RemoteArtifacts(s.Template) {
		name := artifact.Path(s.Template.GetRepositories(), a)
		_, err := artifact.Source(s.Template.GetRepositories(), a)
		if err != nil || seen[name] || schema.Derives(s.Template.GetTypes().GetArtifact(), a.GetType(), normative.Image) {
			continue
		}
		seen[name] = true
		if _, err := fs.Stat(s.Files, name); err == nil {
			s.Artifacts = append(s.Artifacts, name)
		} else {
			wanted = append(wanted, a)
		}
	}
	return wanted
}

// repositories evaluates credentials. The nodes are left out if that will do, as
// completing them may take an orchestrator's inventory.
func (s *Service) repositories(ctx context.Context, inputs *modelv1.Inputs, wanted []*modelv1.Artifact) (artifact.Repositories, []*modelv1.Diagnostic, error) {
	t := s.Template
	if !slices.ContainsFunc(wanted, func(a *modelv1.Artifact) bool {
		return !value.Known(t.GetRepositories()[a.GetRepository()].GetCredential())
	}) {
		return t.GetRepositories(), nil, nil
	}
	bare := &modelv1.Template{Range: t.GetRange(), Types: t.GetTypes(), Inputs: t.GetInputs(), Repositories: t.GetRepositories(), Secrets: t.GetSecrets()}
	model, findings, err := complete.Complete(ctx, bare, inputs, resolve.Local{}, complete.Options{})
	if model == nil && err == nil {
		model, findings, err = s.Compile(ctx, inputs)
	}
	return model.GetRepositories(), findings, err
}

func download(ctx context.Context, address *url.URL, repository *modelv1.Repository, limit int64, to string) (size int64, err error) {
	var header http.Header
	// A whole URL may name another server than its repository does.
	if home, err := url.Parse(repository.GetUrl()); err == nil && home.Scheme == address.Scheme && home.Host == address.Host {
		if header, err = authorization(repository.GetCredential()); err != nil {
			return 0, err
		}
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return 0, err
	}
	file, err := os.Create(to)
	if err != nil {
		return 0, err
	}
	err = fetch.Download(ctx, address, header, limit, file)
	size, _ = file.Seek(0, io.SeekCurrent)
	return size, errors.Join(err, file.Close())
}

// authorization puts a Credential (1.3 section 5.3.6) in HTTP's terms.
func authorization(credential *modelv1.Value) (http.Header, error) {
	if !value.Known(credential) {
		return nil, errors.New("its repository's credential is not known before the deployment starts")
	}
	field := func(name string) string { return value.Lookup(credential, name).GetText() }
	basic := func(login string) http.Header {
		return http.Header{"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(login))}}
	}
	switch user, token, kind := field("user"), field("token"), strings.ToLower(field("token_type")); {
	case token == "":
		return nil, nil
	case strings.ContainsFunc(token, unicode.IsControl):
		return nil, errors.New("its repository's token holds a line break or another control character")
	case kind == "bearer":
		return http.Header{"Authorization": {"Bearer " + token}}, nil
	case kind == "x-auth-token":
		return http.Header{"X-Auth-Token": {token}}, nil
	case kind == "basic_auth" && user == "":
		return basic(token), nil
	case user != "" && (kind == "" || kind == "password" || kind == "basic_auth"):
		return basic(user + ":" + token), nil
	}
	return nil, errors.New("its repository's credential needs a user with a password, or the token_type basic_auth, bearer or X-Auth-Token")
}
