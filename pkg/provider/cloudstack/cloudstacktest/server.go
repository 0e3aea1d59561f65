package cloudstacktest

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	timeLayout = "2006-01-02T15:04:05-0700"
	// One request in so many is throttled.
	throttleEvery = 37
)

// request holds parameters by their names in lower case.
type request map[string]string

func (r request) number(name string) int {
	n, _ := strconv.Atoi(r[name])
	return n
}

// entries reads a parameter such as tags[0].key.
func (r request) entries(name string) []request {
	var all []request
	for i := 0; ; i++ {
		entry := request{}
		for key, value := range r {
			if field, ok := strings.CutPrefix(key, fmt.Sprintf("%s[%d].", name, i)); ok {
				entry[field] = value
			}
		}
		if len(entry) == 0 {
			return all
		}
		all = append(all, entry)
	}
}

// fields are those of an answer, or of an object in it.
type fields map[string]any

func failure(code int, format string, args ...any) fields {
	return fields{"errorcode": code, "errortext": fmt.Sprintf(format, args...)}
}

func success() fields { return fields{"success": true} }

// ServeHTTP answers one call.
func (c *Cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 2<<20)
	if r.URL.Path != "/client/api" || r.ParseForm() != nil {
		http.NotFound(w, r)
		return
	}
	call := request{}
	for name := range r.Form {
		call[strings.ToLower(name)] = r.Form.Get(name)
	}
	call["httpmethod"] = r.Method
	command := call["command"]
	answer := failure(http.StatusUnauthorized, "unable to verify user credentials and/or request signature")
	if signed(r.Form, call) {
		answer = c.take(call)
	}
	status, failed := answer["errorcode"].(int)
	if !failed {
		status = http.StatusOK
	}
	if c.options.Called != nil && status != http.StatusUnauthorized && status != http.StatusTooManyRequests {
		c.options.Called(command, !failed && !strings.HasPrefix(command, "list") && !strings.HasPrefix(command, "query"))
	}
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(fields{strings.ToLower(command) + "response": answer}) // The caller may be dead.
}

// take carries out a call, and then the test's hooks.
func (c *Cloud) take(call request) fields {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.mu.Lock()
	c.requests++
	answer := failure(http.StatusTooManyRequests, "The given user has reached his/her account api limit, please retry after 50 ms.")
	if c.requests%throttleEvery != 0 {
		c.advance(call["jobid"])
		answer = c.dispatch(call)
	}
	hooks, openings := c.hooks, c.openings()
	c.hooks = nil
	c.mu.Unlock()
	for _, hook := range hooks {
		hook()
	}
	c.expose(openings)
	return answer
}

func (c *Cloud) dispatch(r request) fields {
	command := r["command"]
	if kind, key := listed(command); kind != "" {
		return c.list(kind, key, r)
	}
	handle := map[string]func(request) fields{
		"queryAsyncJobResult": c.queryJob, "listTags": c.listTags, "createTags": c.createTags, "deleteTags": c.deleteTags,
		"createNetwork": c.createNetwork, "deleteNetwork": c.deleteNetwork,
		"deployVirtualMachine": c.deploy, "startVirtualMachine": c.start, "stopVirtualMachine": c.stop, "destroyVirtualMachine": c.destroy,
		"createVolume": c.createVolume, "deleteVolume": c.deleteVolume, "resizeVolume": c.resize, "attachVolume": c.attach, "detachVolume": c.detach,
		"listCapabilities": listCapabilities, "listAccounts": c.listAccounts,
		"associateIpAddress": c.associate, "disassociateIpAddress": c.disassociate,
		"createPortForwardingRule": c.createForward, "deletePortForwardingRule": c.deleteRule(kindForward),
		"createFirewallRule": c.createIngress, "deleteFirewallRule": c.deleteRule(kindIngress),
		"createEgressFirewallRule": c.createEgress, "deleteEgressFirewallRule": c.deleteRule(kindEgress),
	}[command]
	if handle == nil {
		return failure(432, "The given command %s does not exist or it is not available for user", command)
	}
	return handle(r)
}

// signed checks a request as CloudStack's ApiServer does.
func signed(form url.Values, call request) bool {
	if call["signatureversion"] == "3" {
		if expires, err := time.Parse(timeLayout, call["expires"]); err != nil || expires.Before(time.Now()) {
			return false
		}
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(form)) {
		if !strings.EqualFold(name, "signature") {
			pairs = append(pairs, name+"="+encodeAsJava(form.Get(name)))
		}
	}
	mac := hmac.New(sha1.New, []byte(secretKey))
	mac.Write([]byte(strings.ToLower(strings.Join(pairs, "&"))))
	return call["apikey"] == apiKey && call["signature"] == base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// encodeAsJava is java.net.URLEncoder, with %20 for a space.
func encodeAsJava(value string) string {
	var out []byte
	for _, b := range []byte(value) {
		if 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || strings.IndexByte(".-*_", b) >= 0 {
			out = append(out, b)
		} else {
			out = fmt.Appendf(out, "%%%02X", b)
		}
	}
	return string(out)
}
