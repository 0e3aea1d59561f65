package lccn

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

const (
	maxRequest = 64 << 10

	full, short = "FULL", "SHORT"
)

// request is an LccnSubscriptionRequest (SOL003 5.5.2.15).
type request struct {
	Filter         *filter         `json:"filter"`
	Callback       string          `json:"callbackUri"`
	Authentication *authentication `json:"authentication"`
	Verbosity      string          `json:"verbosity"`
}

// authentication is a SubscriptionAuthentication (SOL013 8.3.4).
type authentication struct {
	Types []string `json:"authType"`
	Basic struct {
		User     string `json:"userName"`
		Password string `json:"password"`
	} `json:"paramsBasic"`
	OAuth2 struct {
		Client   string `json:"clientId"`
		Password string `json:"clientPassword"`
		Endpoint string `json:"tokenEndpoint"`
	} `json:"paramsOauth2ClientCredentials"`
}

// readRequest returns the subscription that a body asks for, as yet without an id.
func readRequest(body *structpb.Struct, api uint32) (*nfvv1.Subscription, error) {
	text, err := json.Marshal(body.AsMap())
	if err != nil {
		return nil, err
	}
	if len(text) > maxRequest {
		return nil, fault.Newf(fault.ErrInvalid, "the subscription has %d bytes, and the limit is %d", len(text), maxRequest)
	}
	var r request
	err = json.Unmarshal(text, &r)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fault.Newf(fault.ErrInvalid, "%s has a JSON %s, which is the wrong type", wrong.Field, wrong.Value)
	}
	if err != nil {
		return nil, err
	}
	return r.subscription(api)
}

func (r request) subscription(api uint32) (*nfvv1.Subscription, error) {
	s := &nfvv1.Subscription{Api: api, Callback: r.Callback, Verbosity: cmp.Or(r.Verbosity, full)}
	if r.Callback == "" {
		return nil, fault.Newf(fault.ErrInvalid, "callbackUri is missing")
	}
	wanted := cmp.Or(r.Filter, &filter{})
	err := cmp.Or(oneOf("verbosity", []string{s.GetVerbosity()}, full, short), wanted.check(), r.Authentication.choose(s))
	if err == nil && r.Filter != nil {
		s.Filter, err = json.Marshal(r.Filter)
	}
	if err != nil {
		return nil, err
	}
	identity, err := json.Marshal([]any{api, r.Callback, wanted.canonical()})
	sum := sha256.Sum256(identity)
	s.Key = hex.EncodeToString(sum[:])
	return s, err
}

// choose takes the best of the ways that the subscriber accepts.
func (a *authentication) choose(s *nfvv1.Subscription) error {
	const basic, oauth2 = "BASIC", "OAUTH2_CLIENT_CREDENTIALS"
	switch {
	case a == nil:
		return nil
	case slices.Contains(a.Types, oauth2) && a.OAuth2.Client != "" && a.OAuth2.Endpoint != "":
		s.User, s.Password, s.TokenUrl = a.OAuth2.Client, a.OAuth2.Password, a.OAuth2.Endpoint
	case slices.Contains(a.Types, basic) && a.Basic.User != "":
		s.User, s.Password = a.Basic.User, a.Basic.Password
	default:
		return fault.Newf(fault.ErrInvalid, "authentication needs the authType %s with paramsBasic, or %s with paramsOauth2ClientCredentials", basic, oauth2)
	}
	return oneOf("authentication.authType", a.Types, basic, oauth2, "TLS_CERT")
}
