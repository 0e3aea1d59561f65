// Package nfvo calls the NFV orchestrator, for grants and for packages.
package nfvo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/outbound"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

const (
	grantLimit = 4 << 20
	// grantPatience is how long the NFV orchestrator may take to decide.
	grantPatience = 30 * time.Minute
	// grantTries is how often in a row it may be out of reach.
	grantTries = 15
)

// Granter asks an NFV orchestrator for grants.
type Granter struct {
	client     *outbound.Client
	nfvo, root string
	pause      time.Duration
}

// NewGranter returns a granter for the NFV orchestrator with the API root nfvo, or with
// none, one that grants everything. Root is Tutti's own, for the links in a request.
func NewGranter(client *outbound.Client, nfvo, root string) *Granter {
	return &Granter{client, strings.TrimRight(nfvo, "/"), strings.TrimRight(root, "/"), time.Second}
}

// Grant waits for the decision, and returns fault.ErrForbidden for a refusal.
func (g *Granter) Grant(
	ctx context.Context, instance *nfvv1.Instance, o *nfvv1.Occurrence, shape *modelv1.VnfShape, changes []*nfvv1.ResourceChange,
) (vnfm.Grant, error) {
	if g.nfvo == "" {
		return vnfm.Grant{}, nil
	}
	body, err := json.Marshal(newGrantRequest(g.root, instance, o, shape, changes))
	if err != nil {
		return vnfm.Grant{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, grantPatience,
		fault.Newf(fault.ErrUnavailable, "the NFV orchestrator has not decided on the grant within %v", grantPatience))
	defer cancel()
	answer, err := g.insist(ctx, http.MethodPost, g.nfvo+"/grant/v1/grants", body)
	if err == nil && answer.status == http.StatusAccepted {
		answer, err = g.poll(ctx, answer)
	}
	if err != nil {
		return vnfm.Grant{}, err
	}
	return answer.grant()
}

// poll asks at the Location of a request that was accepted, until it is decided.
func (g *Granter) poll(ctx context.Context, answer grantAnswer) (grantAnswer, error) {
	location := answer.location
	// The credentials are for the NFV orchestrator alone.
	if own, err := url.Parse(g.nfvo); err != nil || location == nil || location.Scheme != own.Scheme || location.Host != own.Host {
		return answer, fmt.Errorf("the NFV orchestrator accepted the request for a grant, but gave no Location under %s", g.nfvo)
	}
	for answer.status == http.StatusAccepted {
		err := g.wait(ctx, answer.retryAfter)
		if err == nil {
			answer, err = g.insist(ctx, http.MethodGet, location.String(), nil)
		}
		if err != nil {
			return answer, err
		}
	}
	return answer, nil
}

// insist repeats a call while the NFV orchestrator is out of reach or says that it is busy.
func (g *Granter) insist(ctx context.Context, method, address string, body []byte) (grantAnswer, error) {
	for try := 1; ; try++ {
		answer, err := g.call(ctx, method, address, body)
		switch answer.status {
		case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
			err = errors.New(answer.problem())
		}
		if err == nil {
			return answer, nil
		}
		if try == grantTries || errors.Is(err, fault.ErrInvalid) {
			return answer, fault.Newf(fault.ErrUnavailable, "cannot ask the NFV orchestrator for a grant: %v", err)
		}
		if err := g.wait(ctx, answer.retryAfter); err != nil {
			return answer, err
		}
	}
}

func (g *Granter) wait(ctx context.Context, asked time.Duration) error {
	pause.For(ctx, max(asked, g.pause))
	return context.Cause(ctx)
}

func (g *Granter) call(ctx context.Context, method, address string, body []byte) (grantAnswer, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return grantAnswer{}, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Version", "1.4.0")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := g.client.Do(request)
	if err != nil {
		return grantAnswer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	answer := grantAnswer{status: response.StatusCode}
	answer.location, _ = response.Location() // only a 202 needs one
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil {
		answer.retryAfter = min(time.Duration(seconds)*time.Second, time.Minute)
	}
	answer.body, err = io.ReadAll(io.LimitReader(response.Body, grantLimit))
	return answer, err
}
