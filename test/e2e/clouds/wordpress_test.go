//go:build e2e

package clouds_test

import (
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// The example runs unchanged, up to its front page. Two things differ from a real cloud.
// The machine has the test's Docker engine, so the example's script installs none. And no
// packet goes through the stand-in: the test reads there that port 80 leads to port 80,
// and asks for the page at the first NIC's address.
func TestWordPress(t *testing.T) {
	onEachCloud(t, func(c *cloud) {
		base := harness.Image(c.t, "apache2", "libapache2-mod-php", "php-mysql", "wordpress", "wordpress-theme-twentytwentythree", "mariadb-server")
		c.withEngine = true
		// Between them, the clouds take the example through both ways to reach an agent.
		if c.vendor.Name == "azure" {
			c.serve()
		}
		c.addAccount(c.Settings()).Exits(0)
		name := "A site on " + c.vendor.Name
		inputs := c.writeJSON("inputs.json", map[string]string{
			"site_name": name, "domain": "blog.example", "admin_password": "for the admin", "database_password": "for the database", "base_image": base,
		})
		deploy := c.Start("tutti", "deploy", harness.Path(c.t, "examples/wordpress"), "--name", c.engine.Name, "--compute", "cloud", "--inputs", inputs)
		// Each wait has its own limit.
		for _, stage := range []string{"docker_0", "account_0", "wordpress_0"} {
			deploy.Await(stage)
		}
		deploy.Wait().Exits(0)

		c.expectOpen("tcp 80 -> 80 from 0.0.0.0/0")
		if url := c.Outputs(c.engine.Name)["url"]; url != "http://blog.example" {
			c.t.Errorf("the site's URL is %v", url)
		}
		if page := c.frontPage("blog.example"); !strings.Contains(page, "<title>"+name) {
			c.t.Errorf("the front page lacks the site's name:\n%s", page)
		}
		c.undeploy()
	})
}

func (c *cloud) frontPage(domain string) string {
	c.t.Helper()
	apache := c.engine.ContainerOf("apache_0")
	published, err := netip.ParseAddrPort(c.engine.Run("port", apache, "80"))
	if err != nil || !c.network.Contains(published.Addr()) || published.Port() != 80 {
		c.t.Fatalf("Apache is published at %s (%v), want port 80 of an address in %s", published, err, c.network)
	}
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, fmt.Sprint("http://", published), nil)
	harness.Check(c.t, err)
	request.Host = domain
	// A client would follow a redirect to the domain, which is not the test's.
	response, err := new(http.Transport).RoundTrip(request)
	harness.Check(c.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	harness.Check(c.t, err)
	return string(page)
}
