package fetch

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
)

// sender makes one request, and follows no redirect.
type sender = func(*http.Request) (*http.Response, error)

// follow returns the first answer on the way to a file that is not a redirect. An http.Client
// would pass the login to other ports and to subdomains, and the query to any server as the Referer.
func follow(ctx context.Context, address *url.URL, send sender) (*http.Response, error) {
	at := address
	for range MaxRedirects + 1 {
		request, err := newRequest(ctx, at, address)
		if err != nil {
			return nil, err
		}
		response, err := send(request)
		if err != nil {
			return nil, explain(ctx, err)
		}
		next, _ := response.Location()
		if next == nil || response.StatusCode/100 != 3 || response.StatusCode == http.StatusNotModified {
			return response, nil
		}
		response.Body.Close()
		if next.Scheme != "https" && (next.Scheme != "http" || at.Scheme != "http") {
			return nil, refusef("it redirects from %s to %q", at.Scheme, next.Scheme)
		}
		at = next
	}
	return nil, refusef("it redirects more than %d times", MaxRedirects)
}

// newRequest asks for a URL, with the original's login if it is on the same server.
func newRequest(ctx context.Context, at, original *url.URL) (*http.Request, error) {
	bare := *at
	bare.User, bare.Fragment = nil, ""
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, bare.String(), nil)
	if err != nil {
		return nil, refusef("it is not a valid URL")
	}
	if original.User != nil && server(at) == server(original) {
		password, _ := original.User.Password()
		request.SetBasicAuth(original.User.Username(), password)
	}
	return request, nil
}

// refusal is a failure that an earlier copy must not make up for: the server answered.
type refusal struct{ error }

func refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// statusOf does not show the server's own words for a status.
func statusOf(response *http.Response) error {
	return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}

// explain prefers the reason that ctx has ended, if it has, to err, which may be nil.
func explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func server(address *url.URL) string { return address.Scheme + "://" + address.Host }
