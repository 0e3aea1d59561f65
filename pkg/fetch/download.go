package fetch

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"
)

// Download streams the file at a URL, which may have up to limit bytes and take any
// time, so long as the server is never silent for Timeout. The authorization, or else
// the URL's login, goes only to the URL's own server. Errors repeat neither.
func Download(ctx context.Context, address *url.URL, authorization http.Header, limit int64, to io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(Timeout, func() { cancel(fmt.Errorf("the server was silent for %v", Timeout)) })
	defer silence.Stop()
	response, err := follow(ctx, address, func(request *http.Request) (*http.Response, error) {
		if server(request.URL) == server(address) {
			maps.Copy(request.Header, authorization)
		}
		// Otherwise a .tar.gz that is served as gzip would be unpacked, and miss its checksum.
		request.Header.Set("Accept-Encoding", "identity")
		return http.DefaultTransport.RoundTrip(request)
	})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return statusOf(response)
	}
	tooLarge := fmt.Errorf("it is larger than the %d MiB that a package has room for", limit>>20)
	if response.ContentLength > limit {
		return tooLarge
	}
	size, err := io.Copy(to, io.TeeReader(io.LimitReader(response.Body, limit+1), postponer{silence}))
	if err == nil && size > limit {
		return tooLarge
	}
	return explain(ctx, err)
}

// postponer restarts a timer at each write.
type postponer struct{ timer *time.Timer }

func (p postponer) Write(data []byte) (int, error) {
	p.timer.Reset(Timeout)
	return len(data), nil
}
