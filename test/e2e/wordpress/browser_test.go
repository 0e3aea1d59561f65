//go:build e2e

package wordpress_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// browser is a visitor of the site, with cookies of its own.
type browser struct {
	t      *testing.T
	site   string
	client *http.Client
}

// page is where a request ended, after any redirects.
type page struct {
	status     int
	path, body string
}

func newBrowser(t *testing.T, site string) *browser {
	t.Helper()
	jar, err := cookiejar.New(nil)
	harness.Check(t, err)
	return &browser{t, site, &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}}
}

func (b *browser) do(method, path string, header http.Header, body string) page {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.site+path, strings.NewReader(body))
	harness.Check(b.t, err)
	request.Header = header
	response, err := b.client.Do(request)
	harness.Check(b.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	harness.Check(b.t, err)
	return page{response.StatusCode, response.Request.URL.Path, string(content)}
}

func (b *browser) get(path string) page {
	b.t.Helper()
	return b.do(http.MethodGet, path, http.Header{}, "")
}

// finds fails the test unless a page has every text.
func (b *browser) finds(path string, texts ...string) {
	b.t.Helper()
	p := b.get(path)
	for _, text := range texts {
		if p.status != http.StatusOK || !strings.Contains(p.body, text) {
			b.t.Fatalf("%s has status %d, and should say %q:\n%s", path, p.status, text, p.body)
		}
	}
}

// title returns the front page's title as a visitor reads it.
func (b *browser) title() string {
	b.t.Helper()
	p := b.get("/")
	match := regexp.MustCompile(`<title>([^<]*)</title>`).FindStringSubmatch(p.body)
	if p.status != http.StatusOK || match == nil {
		b.t.Fatalf("the front page has status %d, and should have a title with no markup:\n%s", p.status, p.body)
	}
	return html.UnescapeString(match[1])
}

// logIn reports whether the login form lets admin through to a page of the dashboard.
func (b *browser) logIn(password string) bool {
	b.t.Helper()
	const profile = "/wp-admin/profile.php"
	b.get("/wp-login.php")
	form := url.Values{"log": {"admin"}, "pwd": {password}, "redirect_to": {b.site + profile}}
	p := b.do(http.MethodPost, "/wp-login.php", http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, form.Encode())
	return p.status == http.StatusOK && p.path == profile
}

// create makes a post or an upload, as the editor does.
func (b *browser) create(collection string, header http.Header, body string) {
	b.t.Helper()
	header.Set("X-WP-Nonce", b.get("/wp-admin/admin-ajax.php?action=rest-nonce").body)
	if p := b.do(http.MethodPost, "/?rest_route=/wp/v2/"+collection, header, body); p.status != http.StatusCreated {
		b.t.Fatalf("adding to the %s has status %d:\n%s", collection, p.status, p.body)
	}
}
