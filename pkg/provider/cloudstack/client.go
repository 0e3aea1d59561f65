package cloudstack

import (
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pause"
)

const (
	timeLayout    = "2006-01-02T15:04:05-0700"
	signatureLife = 10 * time.Minute
	callTimeout   = 2 * time.Minute
	maxAnswer     = 64 << 20
	// Throttling is waited out for over a minute, and an outage for half of one.
	throttledTries, failedTries = 16, 9
)

// params are a call's parameters, by name.
type params map[string]string

// client speaks CloudStack's API.
type client struct {
	endpoint, apiKey, secretKey string
	http                        *http.Client
	// pace is the first delay between two looks at a job. The others are multiples of it.
	pace time.Duration
	// answers, unless nil, keeps those that have come. It is for one goroutine that only reads.
	answers map[string]json.RawMessage
}

func newClient(endpoint, apiKey, secretKey string) *client {
	return &client{endpoint: endpoint, apiKey: apiKey, secretKey: secretKey, pace: 20 * time.Millisecond, http: &http.Client{
		Timeout: callTimeout,
		// A redirect would take a signed request, and its user data, elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// call decodes a command's answer into out. A throttled call has had no effect, and is
// sent again. One whose answer is lost may have had some, so only a query is.
func (c *client) call(ctx context.Context, command string, p params, out any) error {
	query := strings.HasPrefix(command, "list") || strings.HasPrefix(command, "query")
	key := fmt.Sprint(command, p)
	if answer, ok := c.answers[key]; ok {
		return decode(command, answer, out)
	}
	delay := pause.Backoff{Least: 5 * c.pace, Most: 500 * c.pace}
	for try := 1; ; try++ {
		answer, err := c.post(ctx, command, p)
		if err == nil {
			if c.answers != nil {
				c.answers[key] = answer
			}
			return decode(command, answer, out)
		}
		again := hasCode(err, codeThrottled) && try < throttledTries ||
			query && errors.Is(err, fault.ErrUnavailable) && try < failedTries
		if !again {
			return err
		}
		if !delay.Wait(ctx) {
			return fmt.Errorf("%w, after: %v", ctx.Err(), err) //nolint:errorlint // Only the first is the cause.
		}
	}
}

// post sends a command once, and returns what its answer's envelope holds.
func (c *client) post(ctx context.Context, command string, p params) (json.RawMessage, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, strings.NewReader(c.sign(command, p, time.Now())))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded; charset=UTF-8")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, unanswered(ctx, command, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return nil, unanswered(ctx, command, err)
	}
	answer := unwrap(body)
	if response.StatusCode == http.StatusOK && answer != nil {
		return answer, nil
	}
	failure := &apiError{command: command}
	if json.Unmarshal(answer, failure) != nil || failure.Code == 0 {
		failure.Code, failure.foreign = response.StatusCode, true
		failure.Text = "the answer from " + c.endpoint + " is not that of a CloudStack API"
	}
	return nil, failure.without(c.apiKey, p["userdata"])
}

// unwrap opens an envelope, whose one key is not always the command's name.
func unwrap(body []byte) json.RawMessage {
	var envelope map[string]json.RawMessage
	if json.Unmarshal(body, &envelope) == nil {
		for key, answer := range envelope {
			if strings.HasSuffix(key, "response") {
				return answer
			}
		}
	}
	return nil
}

func decode(command string, answer json.RawMessage, out any) error {
	if out == nil {
		return nil
	}
	if err := json.Unmarshal(answer, out); err != nil {
		return fmt.Errorf("reading CloudStack's answer to %s: %w", command, err)
	}
	return nil
}

// sign returns a request's body.
func (c *client) sign(command string, p params, now time.Time) string {
	all := params{
		"command": command, "response": "json", "apikey": c.apiKey,
		"signatureversion": "3", "expires": now.Add(signatureLife).UTC().Format(timeLayout),
	}
	maps.Copy(all, p)
	// The server encodes values as Java does, and leaves names as they are.
	asJava := strings.NewReplacer("+", "%20", "%2A", "*", "~", "%7E")
	form := url.Values{}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		form.Set(name, all[name])
		pairs = append(pairs, name+"="+asJava.Replace(url.QueryEscape(all[name])))
	}
	mac := hmac.New(sha1.New, []byte(c.secretKey))
	mac.Write([]byte(strings.ToLower(strings.Join(pairs, "&"))))
	form.Set("signature", base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return form.Encode()
}
