package fetch

import "net/http"

// Through returns a client without a cache, each of whose requests is made by send.
func Through(send func(*http.Request) (*http.Response, error)) *Client {
	client := New("")
	client.transport = sender(send)
	return client
}

type sender func(*http.Request) (*http.Response, error)

func (s sender) RoundTrip(request *http.Request) (*http.Response, error) { return s(request) }
