package console

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// visit is one request of a user who has been admitted. Its Context carries the token.
type visit struct {
	*http.Request
	clients
	Caller  *accessv1.Token
	Project string
	// CanAct decides what is offered. It is the API that refuses.
	CanAct bool
	// SignedIn means that the user has given a token.
	SignedIn bool
	// Name is set if the path names a deployment, and Status too for a page.
	Name   *modelv1.DeploymentName
	Status *modelv1.Status
}

// handle serves a pattern to those who are admitted, and shows an error as a page.
func (c *console) handle(pattern string, serve func(http.ResponseWriter, *visit) error) {
	c.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Request: r, clients: c.clients, Project: cmp.Or(r.URL.Query().Get("project"), c.config.Project)}
		err := c.admit(v)
		if err == nil {
			err = serve(w, v)
		}
		switch {
		case errors.Is(err, fault.ErrUnauthenticated) && c.config.Local == nil:
			askToSignIn(w, r)
		case err != nil:
			showError(w, v, err)
		}
	})
}

func (c *console) admit(v *visit) error {
	if c.config.Local == nil {
		cookie, err := v.Cookie(tokenCookie)
		if err != nil {
			return fault.ErrUnauthenticated
		}
		v.SignedIn = true
		if err := v.identifyBy(cookie.Value); err != nil {
			return err
		}
	} else if err := v.identify(); err != nil {
		return err
	}
	v.Project = cmp.Or(v.Project, v.Caller.GetProject(), address.DefaultProject)
	v.CanAct = v.Caller.GetRole() >= accessv1.Role_ROLE_OPERATOR
	if name := v.PathValue("name"); name != "" {
		v.Name = &modelv1.DeploymentName{Project: v.Project, Name: name}
	}
	return nil
}

func (v *visit) identify() error {
	response, err := v.Access.Identify(v.Context(), &accessv1.IdentifyRequest{})
	v.Caller = response.GetToken()
	return err
}

// link returns the URL of an escaped path, with the project and with pairs of a key and a value.
func (v *visit) link(path string, pairs ...any) string {
	query := url.Values{}
	if v.Project != "" {
		query.Set("project", v.Project)
	}
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		query.Set(fmt.Sprint(pairs[0]), fmt.Sprint(pairs[1]))
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// here is link for a path under the deployment's, such as "/logs".
func (v *visit) here(path string, pairs ...any) string {
	return v.link(deploymentPath(v.Name.GetName())+path, pairs...)
}

func deploymentPath(name string) string { return Root + "deployments/" + url.PathEscape(name) }
