//go:build e2e

// Package wordpress_test deploys examples/wordpress on a real Docker engine, with
// Debian's Apache, PHP, WordPress and MariaDB, and judges it as a visitor would.
package wordpress_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// Each of these would break a shell, SQL, PHP or HTML that took it for its own.
const (
	siteName       = `Tea <script>alert(1)</script> &amp; $cake, café`
	adminPassword  = `adm1n-mark it's "$HOME" \n`
	firstPassword  = `f1rst-mark '); $(id) "x" \`
	secondPassword = "sec0nd-mark `id` \\' ?> pässword "

	post   = "A post that must last"
	upload = "An upload that must last"
)

// site is the example, deployed.
type site struct {
	*harness.Sandbox
	*harness.Engine
	t   *testing.T
	url string
	// shown is all that Tutti has printed.
	shown strings.Builder
}

func TestWordPress(t *testing.T) {
	s := deploy(t)
	admin := newBrowser(t, s.url)
	if got := admin.title(); got != siteName {
		t.Errorf("the site's name is %q, want %q", got, siteName)
	}
	if admin.logIn("wrong") || !admin.logIn(adminPassword) {
		t.Fatal("admin should log in with the right password, and only with that")
	}
	admin.create("posts", http.Header{"Content-Type": {"application/json"}}, `{"status": "publish", "title": "`+post+`"}`)
	admin.create("media", http.Header{"Content-Type": {"text/plain"}, "Content-Disposition": {"attachment; filename=note.txt"}}, upload)
	s.isClosed()

	s.changeDatabasePassword()
	s.hasItsContent()

	// As after a reboot, when the containers may come back with each other's addresses.
	s.Run("stop", s.container("apache"), s.container("mariadb"))
	s.Run("start", s.container("apache"), s.container("mariadb"))
	harness.Eventually(t, "the site to come back", s.answers)
	s.hasItsContent()

	s.rename()
	s.keepsSecrets()
	s.undeploy()
}

func deploy(t *testing.T) *site {
	t.Helper()
	base := harness.Image(t, "apache2", "libapache2-mod-php", "php-mysql", "wordpress", "wordpress-theme-twentytwentythree", "mariadb-server")
	s := &site{Engine: harness.Docker(t), Sandbox: harness.New(t), t: t}
	port := freePort(t)
	s.tutti(map[string]any{
		"site_name": siteName, "domain": "localhost", "admin_password": adminPassword, "database_password": firstPassword,
		"port": port, "base_image": base, "machine_image": harness.Image(t),
	}, "deploy", harness.Path(t, "examples/wordpress"), "--name", s.Name, "--compute", "docker")
	outputs := s.Outputs(s.Name)
	s.url = fmt.Sprint("http://localhost:", port)
	if outputs["url"] != s.url || outputs["address"] != "127.0.0.1" {
		t.Errorf("the outputs are %v", outputs)
	}
	if want := s.Run("network", "inspect", "--format", "{{(index .IPAM.Config 0).Subnet}}", "bridge"); outputs["container_subnet"] != want {
		t.Errorf("the bridge was read as %v, want %s", outputs["container_subnet"], want)
	}
	return s
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	harness.Check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// tutti runs a command that takes inputs.
func (s *site) tutti(inputs map[string]any, arguments ...string) {
	s.t.Helper()
	text, err := json.Marshal(inputs)
	harness.Check(s.t, err)
	command := s.Start("tutti", append(arguments, "--inputs", s.Write("inputs.yaml", text))...)
	// Building images takes long, so each operation gets the harness's whole patience.
	for command.Running() {
		printed := command.Output()
		harness.Eventually(s.t, "progress", func() bool { return !command.Running() || command.Output() != printed })
	}
	s.shown.WriteString(command.Wait().Exits(0).Output())
}

func (s *site) container(node string) string {
	s.t.Helper()
	return s.ContainerOf(node + "_0")
}

// php runs a program in the web server's container, and returns what it printed.
func (s *site) php(program string, arguments ...string) string {
	s.t.Helper()
	return s.Run(append([]string{"exec", "--env", "HTTP_HOST=localhost", s.container("apache"), "php", "-r", program, "--"}, arguments...)...)
}

// databaseAdmits tries a password from where WordPress does.
func (s *site) databaseAdmits(password string) bool {
	s.t.Helper()
	const accessDenied = "1045"
	code := s.php(`mysqli_report(MYSQLI_REPORT_OFF); @mysqli_connect('mariadb', 'wordpress', $argv[1], 'wordpress'); echo mysqli_connect_errno();`, password)
	if code != "0" && code != accessDenied {
		s.t.Fatalf("connecting to the database gave the error %s", code)
	}
	return code == "0"
}

// isClosed checks the ways in and out that should not exist.
func (s *site) isClosed() {
	s.t.Helper()
	database := s.container("mariadb")
	if ports := s.Run("port", database); ports != "" {
		s.t.Errorf("the database publishes %s", ports)
	}
	// The web server reaches the database, and a container that is only on the bridge does not.
	address := s.AddressOf(database)
	knock := []string{"bash", "-c", `timeout "$1" bash -c ": </dev/tcp/$0/3306" && echo open || echo closed`, address}
	inside := s.Run(slices.Concat([]string{"exec", s.container("apache")}, knock, []string{"60"})...)
	outside := s.Run(slices.Concat([]string{"run", "--rm", harness.Image(s.t)}, knock, []string{"1"})...)
	if inside != "open" || outside != "closed" {
		s.t.Errorf("the database is %s to the web server, and %s to a stranger", inside, outside)
	}
	if p := newBrowser(s.t, s.url).get("/wp-admin/install.php"); p.status != http.StatusForbidden {
		s.t.Errorf("the installer has status %d", p.status)
	}
	// To WordPress, any host but its own is the internet.
	if got := s.php(`require '/usr/share/wordpress/wp-load.php'; echo wp_remote_get('http://mariadb/')->get_error_code();`); got != "http_request_not_executed" {
		s.t.Errorf("WordPress should call no other host, and got %q", got)
	}
}

func (s *site) changeDatabasePassword() {
	s.t.Helper()
	if !s.databaseAdmits(firstPassword) {
		s.t.Error("the database refuses its first password")
	}
	started := func() string {
		return s.Run("inspect", "--format", "{{.Id}} {{.State.StartedAt}}", s.container("apache"), s.container("mariadb"))
	}
	before := started()
	s.tutti(map[string]any{"database_password": secondPassword}, "update", s.Name)

	var ran []string
	for _, step := range s.Status(s.Name).Steps {
		ran = append(ran, step.ID)
	}
	if want := []string{"account_0:Standard.configure", "wordpress_0.database.0:Configure.target_changed"}; !slices.Equal(ran, want) {
		s.t.Errorf("the update ran %q, want %q", ran, want)
	}
	if after := started(); after != before {
		s.t.Errorf("the containers were\n%s\nand are now\n%s", before, after)
	}
	if s.databaseAdmits(firstPassword) || !s.databaseAdmits(secondPassword) {
		s.t.Error("the database should admit the new password, and refuse the old one")
	}
}

// rename changes all that the site's own configure reads.
func (s *site) rename() {
	s.t.Helper()
	s.tutti(map[string]any{"site_name": "Coffee", "domain": "127.0.0.1", "admin_password": firstPassword}, "update", s.Name)
	s.url = strings.Replace(s.url, "localhost", "127.0.0.1", 1)
	visitor := newBrowser(s.t, s.url)
	visitor.finds("/", "<title>Coffee</title>", post, `href="`+s.url)
	if visitor.logIn(adminPassword) || !visitor.logIn(firstPassword) {
		s.t.Error("admin should log in with the new password, and only with that")
	}
}

func (s *site) answers() bool {
	response, err := newBrowser(s.t, s.url).client.Get(s.url)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func (s *site) hasItsContent() {
	s.t.Helper()
	visitor := newBrowser(s.t, s.url)
	visitor.finds("/", post)
	var media []struct {
		URL string `json:"source_url"`
	}
	harness.Check(s.t, json.Unmarshal([]byte(visitor.get("/?rest_route=/wp/v2/media").body), &media))
	if len(media) != 1 {
		s.t.Fatalf("the uploads are %v", media)
	}
	visitor.finds(strings.TrimPrefix(media[0].URL, s.url), upload)
	if !visitor.logIn(adminPassword) {
		s.t.Error("admin can no longer log in")
	}
}

// keepsSecrets searches what Tutti says, and what Docker shows of the containers.
func (s *site) keepsSecrets() {
	s.t.Helper()
	shown := s.shown.String() + s.Tutti("logs", s.Name).Exits(0).Output() + s.Tutti("history", s.Name).Exits(0).Output()
	for _, id := range s.Own("container") {
		logs, err := exec.Command("docker", "logs", id).CombinedOutput()
		harness.Check(s.t, err)
		shown += string(logs) + s.Run("inspect", id)
	}
	for _, password := range []string{adminPassword, firstPassword, secondPassword} {
		// The first word is the same however the rest is escaped.
		if mark := strings.Fields(password)[0]; strings.Contains(shown, mark) {
			s.t.Errorf("the password %q is shown:\n%s", password, shown)
		}
	}
}

func (s *site) undeploy() {
	s.t.Helper()
	built := strings.Fields(s.Run("inspect", "--format", "{{.Image}}", s.container("apache"), s.container("mariadb")))
	s.Tutti("undeploy", s.Name).Exits(0)
	for _, kind := range []string{"container", "network", "volume"} {
		if left := s.Own(kind); len(left) > 0 {
			s.t.Errorf("undeploy left the %s %q", kind, left)
		}
	}
	images := s.Run("images", "--all", "--quiet", "--no-trunc")
	for _, image := range built {
		if strings.Contains(images, image) {
			s.t.Errorf("undeploy left the image %s", image)
		}
	}
	s.Run("network", "inspect", "bridge")
}
