package orchestrator

import (
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/lccn"
	"github.com/tutti-tosca/tutti/pkg/nfvo"
	"github.com/tutti-tosca/tutti/pkg/outbound"
	"github.com/tutti-tosca/tutti/pkg/sol003"
	"github.com/tutti-tosca/tutti/pkg/sol013"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

// NFVConfig is what a server needs to be a VNF manager. Its flags say what the fields mean.
type NFVConfig struct {
	ProfilePath []string
	// Root and NFVO have no slash at their end. Serve sets a Root that is empty.
	Root, NFVO      string
	CredentialsFile string
	CAFile          string
	TrustFile       string
	CallbackHosts   []string
}

func (c *NFVConfig) defineFlags(flags *flag.FlagSet) {
	flags.Func("profile-path", "look in `DIR` for the type files that VNF packages import; may be repeated", appendOne(&c.ProfilePath))
	flags.Func("nfv-root", "start the links of the NFV APIs with `URL` (default: the advertised host and the HTTPS port)", setRoot(&c.Root))
	flags.Func("nfvo", "ask the NFV orchestrator at `URL` for grants and packages", setRoot(&c.NFVO))
	flags.StringVar(&c.CredentialsFile, "nfvo-credentials", "", "read the credentials for the NFV orchestrator from `FILE`")
	flags.StringVar(&c.CAFile, "nfv-ca", "", "trust the authorities in `FILE` when calling the NFV orchestrator and subscribers")
	flags.StringVar(&c.TrustFile, "nfv-trust", "", "check the signatures of VNF packages against the roots in `FILE`")
	flags.Func("callback-host", "let subscribers be called at `HOST[:PORT]`; may be repeated", appendOne(&c.CallbackHosts))
}

func appendOne(all *[]string) func(string) error {
	return func(text string) error {
		*all = append(*all, text)
		return nil
	}
}

func setRoot(root *string) func(string) error {
	return func(text string) error {
		u, err := url.Parse(text)
		if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, "?#") {
			return fault.Newf(fault.ErrInvalid, "give a URL such as https://HOST:PORT, with no user or query")
		}
		*root = strings.TrimRight(u.String(), "/")
		return nil
	}
}

// rootAddress is for the server's certificate. It is empty unless a root was given.
func (c *NFVConfig) rootAddress() string {
	u, err := url.Parse(c.Root)
	if err != nil || u.Host == "" {
		return ""
	}
	return net.JoinHostPort(u.Hostname(), u.Port())
}

// answerNFV never says 404 for want of the store, which a caller would take to mean "gone".
func (s *server) answerNFV(w http.ResponseWriter, r *http.Request) {
	if !s.serving() {
		sol013.WriteProblem(w, r, fault.Newf(fault.ErrUnavailable, "this server is not ready; try again, or try another replica"))
		return
	}
	s.nfv.ServeHTTP(w, r)
}

// openNFV wires the VNF manager's parts together.
func (s *server) openNFV(context.Context) error {
	config := &s.config.NFV
	if config.Root == "" {
		host, _, err := net.SplitHostPort(s.config.Advertise[0])
		if err != nil {
			return err
		}
		config.Root = "https://" + net.JoinHostPort(host, s.config.server.HTTPSPort)
	}
	s.nfv = sol013.New(s.service.gate, config.Root, s.config.Log)
	listed, toNFVO, err := config.clients()
	if err != nil {
		return err
	}
	library, err := s.openPackages(listed, toNFVO)
	if err != nil {
		return err
	}
	st := s.service.store
	subscribers := lccn.New(st, listed, s.config.Log)
	if err := subscribers.Start(); err != nil {
		return err
	}
	s.onStop(subscribers.Close)
	subscribers.Register(s.nfv)
	manager := vnfm.New(st, library, s.service.VNFEngine(), nfvo.NewGranter(toNFVO, config.NFVO, config.Root), subscribers, s.config.Log)
	manager.Start()
	s.onStop(manager.Close)
	sol003.Register(s.nfv, manager, st.Key())
	library.Register(s.nfv, manager.Instances)
	return nil
}

// clients keeps the NFV orchestrator's credentials from every other host.
func (c *NFVConfig) clients() (listed, toNFVO *outbound.Client, err error) {
	credentials, err := outbound.ReadCredentials(c.CredentialsFile)
	if err != nil {
		return nil, nil, fmt.Errorf("--nfvo-credentials: %w", err)
	}
	if listed, err = outbound.New(c.CallbackHosts, c.CAFile); err != nil {
		return nil, nil, err
	}
	hosts := slices.DeleteFunc([]string{c.NFVO, credentials.TokenURL}, func(host string) bool { return host == "" })
	if toNFVO, err = outbound.New(hosts, c.CAFile); err != nil {
		return nil, nil, err
	}
	return listed, toNFVO.With(credentials), nil
}
