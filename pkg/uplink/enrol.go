package uplink

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/pki"
)

const (
	callTimeout = 30 * time.Second
	// retryPause is the mean wait before a server is asked again.
	retryPause = time.Second
	// clockCheck bounds a wait for a date, which a timer would miss after the machine has slept.
	clockCheck = time.Minute
)

// establish loads the credentials, or gets them.
func (u *Uplink) establish(ctx context.Context) (err error) {
	if u.credentials, err = load(u.config.File); err != nil {
		return err
	}
	if servers := u.config.Servers; u.credentials != nil && len(servers) > 0 && !slices.Equal(servers, u.credentials.GetServers()) {
		if err := u.amend(func(saved *fleetv1.Credentials) { saved.Servers, saved.Advertised = servers, nil }); err != nil {
			return err
		}
	}
	enrolled := len(u.credentials.GetChain()) > 0
	switch {
	case u.config.Token == "" && enrolled:
		return nil
	case u.config.Token == "":
		return errors.New("this agent has not enrolled: give it --server, and a join token from `tutti agent token` in --join-token-file")
	}
	token, err := pki.ParseToken(pki.JoinToken, u.config.Token)
	if err != nil {
		return err
	}
	if enrolled {
		if stays, err := u.staysEnrolled(ctx, token); stays || err != nil {
			return err
		}
	}
	return u.enrol(ctx, token)
}

// staysEnrolled lets a new token count only once the server has no use for the present key.
func (u *Uplink) staysEnrolled(ctx context.Context, token pki.Token) (bool, error) {
	switch saved := u.current(); {
	case token.ID == saved.GetTokenId():
		return true, nil
	case string(token.Pin) != saved.GetPin():
		return false, fmt.Errorf("the join token is another installation's: to move this agent there, remove %s", u.config.File)
	}
	err := u.persist(ctx, u.renew)
	if errors.Is(err, fault.ErrUnauthenticated) || errors.Is(err, fault.ErrForbidden) {
		return false, nil
	}
	if err == nil {
		u.config.Log.Warn("the join token is not used, as this agent is enrolled; revoke it to enrol it anew", "agent", u.Name())
	}
	return true, err
}

// enrol saves its key before it asks, so that it can ask again if the answer is lost.
func (u *Uplink) enrol(ctx context.Context, token pki.Token) error {
	earlier := u.current()
	servers := u.config.Servers
	if len(servers) == 0 {
		servers = earlier.GetServers()
	}
	if len(servers) == 0 {
		return errors.New("--server is required until the agent has enrolled")
	}
	key := earlier.GetPrivateKey()
	if earlier.GetTokenId() != token.ID {
		fresh, err := pki.NewKey()
		if err == nil {
			key, err = x509.MarshalPKCS8PrivateKey(fresh)
		}
		if err != nil {
			return err
		}
	}
	u.credentials = &fleetv1.Credentials{PrivateKey: key, TokenId: token.ID, Pin: string(token.Pin), Name: u.config.Name, Servers: servers}
	if err := save(u.config.File, u.credentials); err != nil {
		return err
	}
	return u.persist(ctx, func(ctx context.Context, server agentv1.AgentServiceClient, request []byte) error {
		response, err := server.Enrol(ctx, &agentv1.EnrolRequest{
			Token: token.Reveal(), Name: u.config.Name, CertificateRequest: request, Profile: u.profile(),
		})
		if err != nil {
			return fmt.Errorf("cannot enrol: %w", err)
		}
		u.config.Log.Info("enrolled", "agent", response.GetName(), "project", response.GetProject())
		return u.amend(func(saved *fleetv1.Credentials) {
			saved.Project, saved.Name, saved.Binding = response.GetProject(), response.GetName(), response.GetBinding()
			adopt(saved, response.GetCertificate())
		})
	})
}

// adopt has a certificate renewed at about half of its life.
func adopt(saved *fleetv1.Credentials, certificate *agentv1.Certificate) {
	now, life := time.Now(), certificate.GetLife().AsDuration()
	saved.Chain, saved.Issued = certificate.GetChain(), timestamppb.New(now)
	saved.RenewAt = timestamppb.New(now.Add(life*2/5 + rand.N(life/5+1)))
}

func (u *Uplink) renew(ctx context.Context, server agentv1.AgentServiceClient, request []byte) error {
	saved := u.current()
	response, err := server.Renew(ctx, &agentv1.RenewRequest{Project: saved.GetProject(), Name: saved.GetName(), CertificateRequest: request})
	if err != nil {
		return err
	}
	if err := u.amend(func(saved *fleetv1.Credentials) { adopt(saved, response.GetCertificate()) }); err != nil {
		u.config.Log.Warn("cannot save the certificate", "error", err)
	}
	u.config.Log.Info("renewed the certificate", "life", response.GetCertificate().GetLife().AsDuration())
	return nil
}

func (u *Uplink) renewRegularly(ctx context.Context) {
	for wait := time.Duration(0); pause.For(ctx, wait); {
		saved := u.current()
		// A clock that has gone back cannot tell how old the certificate is.
		if wait = min(time.Until(saved.GetRenewAt().AsTime()), clockCheck); wait > 0 && time.Now().After(saved.GetIssued().AsTime()) {
			continue
		}
		wait = 0
		if err := u.persist(ctx, u.renew); err != nil && ctx.Err() == nil {
			u.heed(err)
			u.config.Log.Warn("cannot renew the certificate", "error", err)
			wait = clockCheck
		}
	}
}

// application asks a server for a certificate, with a signed request.
type application func(ctx context.Context, server agentv1.AgentServiceClient, request []byte) error

// persist applies until a server answers.
func (u *Uplink) persist(ctx context.Context, apply application) error {
	for level := slog.LevelWarn; ; level = slog.LevelDebug {
		err := u.attempt(ctx, apply)
		if !fault.Passing(err) {
			return err
		}
		u.config.Log.Log(ctx, level, "no certificate from the orchestrator; trying again", "error", err)
		if !pause.For(ctx, retryPause/2+rand.N(retryPause)) {
			return ctx.Err()
		}
	}
}

// attempt shows no certificate, since one that has expired would fail the handshake.
func (u *Uplink) attempt(ctx context.Context, apply application) error {
	request, err := certificateRequest(u.current())
	if err != nil {
		return err
	}
	conn, err := u.dial(nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return apply(ctx, agentv1.NewAgentServiceClient(conn), request)
}
