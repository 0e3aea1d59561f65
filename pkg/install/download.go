package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
)

// DownloadPattern is where a server's HTTPS port has [Programs.Handler].
const DownloadPattern = "GET /agent/{architecture}"

func downloadURL(base, architecture string) string {
	return strings.TrimSuffix(base, "/") + "/agent/" + architecture
}

// Digests are the SHA-256 digests of the agent's programs, by Go's name for the architecture.
type Digests map[string]string

// Digests returns those of all the programs. There must be one for the architecture, or with "" for any.
func (p Programs) Digests(architecture string) (Digests, error) {
	if architecture != "" {
		file, err := p.Open(architecture)
		if err != nil {
			return nil, err
		}
		file.Close()
	}
	digests := Digests{}
	var missing error
	for _, known := range architectures() {
		file, err := p.Open(known.name)
		if err != nil {
			missing = cmp.Or(missing, err)
			continue
		}
		digests[known.name], err = digestOf(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
	}
	if len(digests) == 0 {
		return nil, missing
	}
	return digests, nil
}

// Handler offers the programs to anybody, each with its digest as its ETag.
func (p Programs) Handler() http.Handler {
	var known sync.Map // so that a stranger cannot keep the server hashing
	digest := func(file *os.File, info os.FileInfo) (string, error) {
		version := fmt.Sprint(file.Name(), info.Size(), info.ModTime())
		if sum, ok := known.Load(version); ok {
			return fmt.Sprint(sum), nil
		}
		sum, err := digestOf(file)
		if err == nil {
			known.Store(version, sum)
		}
		return sum, err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, err := p.Open(r.PathValue("architecture"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer file.Close()
		var sum string
		info, err := file.Stat()
		if err == nil {
			sum, err = digest(file, info)
		}
		if err != nil {
			http.Error(w, "cannot read the agent", http.StatusInternalServerError)
			return
		}
		w.Header().Set("ETag", strconv.Quote(sum))
		http.ServeContent(w, r, "", info.ModTime(), file)
	})
}

// AskDigests asks a server which programs it offers. The client must verify the server.
func AskDigests(ctx context.Context, client *http.Client, base string) (Digests, error) {
	digests := Digests{}
	for _, known := range architectures() {
		request, err := http.NewRequestWithContext(ctx, http.MethodHead, downloadURL(base, known.name), nil)
		if err != nil {
			return nil, err
		}
		response, err := client.Do(request)
		if err != nil {
			return nil, err
		}
		response.Body.Close()
		switch response.StatusCode {
		case http.StatusOK:
			digests[known.name] = strings.Trim(response.Header.Get("ETag"), `"`)
		case http.StatusNotFound:
		default:
			return nil, fmt.Errorf("%s answered %s", request.URL, response.Status)
		}
	}
	return digests, nil
}
