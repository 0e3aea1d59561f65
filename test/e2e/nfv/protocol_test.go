//go:build e2e

package nfv_test

import (
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/test/harness"
)

// bareSite has the example's package, and neither a provider nor an agent.
func bareSite(t *testing.T) *site {
	t.Helper()
	s := &site{Sandbox: harness.New(t), t: t}
	s.servers = []*harness.Server{s.Serve(s.serverFlags("127.0.0.1:0", nil)...).Use()}
	s.client(1).upload(s.pack(nil))
	return s
}

func (s *site) newToken(flags ...string) (id, secret string) {
	s.t.Helper()
	secret = strings.TrimSpace(s.Tutti(append([]string{"token", "create", "caller"}, flags...)...).Exits(0).Stdout)
	return strings.Split(secret, ".")[2], secret
}

// sending returns a client with other headers, given as names and values. An empty value removes one.
func (c *client) sending(pairs ...string) *client {
	other := *c
	other.header = maps.Clone(c.header)
	for pair := range slices.Chunk(pairs, 2) {
		if other.header.Set(pair[0], pair[1]); pair[1] == "" {
			other.header.Del(pair[0])
		}
	}
	return &other
}

func asBasic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func TestBadRequestsGetProblemDetailsAndChangeNothing(t *testing.T) {
	t.Parallel()
	s := bareSite(t)
	_, viewer := s.newToken("--role", "viewer")
	_, stranger := s.newToken("--role", "admin", "--project", "other")
	const auth, get, post, patch, remove = "Authorization", http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete
	for _, major := range []int{1, 2} {
		c := s.client(major)
		all, one := c.lcm+"/vnf_instances", c.instance(c.create())
		stale := c.do(get, one, nil).header.Get("ETag")
		done := c.sending("If-Match", stale).do(patch, one, object{"vnfInstanceName": "first"}).is(202).header.Get("Location")
		c.await(done, "COMPLETED")
		everything := func() [][]object {
			return [][]object{c.do(get, all+"?all_fields", nil).list(), c.do(get, c.lcm+"/vnf_lcm_op_occs?all_fields", nil).list()}
		}
		before, create, rename := everything(), object{"vnfdId": greeterID}, object{"vnfInstanceName": "second"}
		for _, bad := range []struct {
			status int
			reply  reply
		}{
			{400, c.do(post, all, `{"vnfdId": `)},
			{400, c.do(post, all, nil)},
			{400, c.do(patch, one, `{"vnfInstanceName": "a", "vnfInstanceName": "b"}`)},
			{400, c.do(get, all+"?filter=(eq,colour,red)", nil)},
			{401, c.sending(auth, "").do(remove, one, nil)},
			{401, c.sending(auth, "Bearer "+viewer+"x").do(get, one, nil)},
			{403, c.sending(auth, "Bearer "+viewer).do(post, all, create)},
			{403, c.sending(auth, "", "X-Auth-Token", viewer).do(remove, one, nil)},
			{403, c.sending(auth, asBasic("me", s.servers[0].Token), "Sec-Fetch-Site", "cross-site").do(post, all, create)},
			{403, c.sending(auth, asBasic("me", s.servers[0].Token), "Origin", "https://other.example").do(remove, one, nil)},
			{404, c.sending(auth, "Bearer "+stranger).do(remove, one, nil)},
			{404, c.sending(auth, "Bearer "+stranger).do(get, done, nil)},
			{404, c.do(patch, all+"/no.such*id", rename)},
			{404, c.do(get, c.lcm+"/nothing", nil)},
			{404, c.do(post, one+"/change_ext_conn", object{})},
			{404, c.do(post, one+"/change_vnfpkg", create)},
			{404, c.do(get, c.lcm+"/vnf_snapshots", nil)},
			{405, c.do(http.MethodPut, one, rename)},
			{406, c.sending("Version", "3.0.0").do(post, all, create)},
			{406, c.sending("Accept", "text/html").do(post, all, create)},
			{409, c.do(post, one+"/terminate", object{"terminationType": "FORCEFUL"})},
			{409, c.do(post, done+"/rollback", nil)},
			{412, c.sending("If-Match", stale).do(patch, one, rename)},
			{412, c.sending("If-Match", stale).do(remove, one, nil)},
			{413, c.do(patch, one, object{"vnfInstanceName": strings.Repeat("x", 300<<10)})},
			{415, c.sending("Content-Type", "text/plain").do(post, all, create)},
			{422, c.do(post, all, `[]`)},
			{422, c.do(patch, one, object{"vnfInstanceName": 7})},
		} {
			r := bad.reply
			if r.status != bad.status || r.header.Get("Content-Type") != "application/problem+json" || text(r.object(), "detail") == "" {
				t.Errorf("%s gave %d, want %d with ProblemDetails: %s", r.request, r.status, bad.status, r.body)
			}
			for name, due := range map[string]bool{"Version": true, "WWW-Authenticate": r.status == 401, "Allow": r.status == 405} {
				if (r.header.Get(name) != "") != due {
					t.Errorf("%s gave %d with %s: %q", r.request, r.status, name, r.header.Get(name))
				}
			}
		}
		if difference := cmp.Diff(before, everything()); difference != "" {
			t.Errorf("refused requests changed this:\n%s", difference)
		}
	}
	s.Tutti("audit").Exits(0).Says("DELETE /vnflcm/v2/vnf_instances/{id}", "refused")
}

func TestAccessTokensHaveTheRoleAndTheLifeOfTheirAPIToken(t *testing.T) {
	t.Parallel()
	s := bareSite(t)
	c := s.client(2)
	id, secret := s.newToken("--role", "viewer", "--ttl", "30m")
	form := c.sending("Authorization", "", "Content-Type", "application/x-www-form-urlencoded")
	const grant = "grant_type=client_credentials"
	form.sending("Authorization", asBasic(id, secret+"x")).do(http.MethodPost, "/oauth/token", grant).is(401)
	form.sending("Authorization", asBasic(id, secret)).do(http.MethodPost, "/oauth/token", "grant_type=password").is(400)
	form.do(http.MethodPost, "/oauth/token", grant+"&client_id="+id+"&client_secret="+secret).is(200)
	issued := form.sending("Authorization", asBasic(id, secret)).do(http.MethodPost, "/oauth/token", grant).is(200).object()
	if life, _ := issued["expires_in"].(float64); life <= 0 || life > 1800 {
		t.Errorf("the access token lasts %v seconds, and its API token 1800", life)
	}
	pass := text(issued, "access_token")
	form.sending("Authorization", asBasic(id, pass)).do(http.MethodPost, "/oauth/token", grant).is(401)

	bearer := c.sending("Authorization", "Bearer "+pass)
	if versions := text(bearer.get("/vnflcm/api_versions"), "apiVersions/version"); versions != "1.3.0 2.0.0" {
		t.Errorf("the versions are %q", versions)
	}
	bearer.sending("Version", "2.0.0").get(c.lcm + "/api_versions")
	bearer.do(http.MethodPost, c.lcm+"/vnf_instances", object{"vnfdId": greeterID}).is(403)
	s.Tutti("token", "revoke", id).Exits(0)
	bearer.do(http.MethodGet, c.lcm+"/vnf_instances", nil).is(401)
}

func TestNoFilterReachesAConnectionsSecret(t *testing.T) {
	t.Parallel()
	c := bareSite(t).client(2)
	connection := object{"vimType": "DOCKER", "accessInfo": object{"username": "me", "password": "hunter2"}}
	c.await(c.do(http.MethodPatch, c.instance(c.create()), object{"vimConnectionInfo": object{"vim": connection}}).is(202).header.Get("Location"), "COMPLETED")
	for _, query := range []string{
		"/vnf_instances?all_fields&filter=(eq,", "/vnf_lcm_op_occs?all_fields&filter=(eq,operationParams/", "/vnf_lcm_op_occs?all_fields&filter=(eq,changedInfo/",
	} {
		query = c.lcm + query + "vimConnectionInfo/vim/accessInfo/"
		if r := c.do(http.MethodGet, query+"username,me)", nil).is(200); len(r.list()) != 1 || strings.Contains(string(r.body), "hunter2") {
			t.Errorf("%s gave %s", r.request, r.body)
		}
		if r := c.do(http.MethodGet, query+"password,hunter2)", nil).is(200); len(r.list()) != 0 {
			t.Errorf("%s gave %s", r.request, r.body)
		}
	}
}
