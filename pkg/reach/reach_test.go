package reach_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/x509"
	"debug/elf"
	"encoding/binary"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/pkg/account"
	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/cloud"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/fleet"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	"github.com/tutti-tosca/tutti/pkg/install"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/reach"
	"github.com/tutti-tosca/tutti/pkg/store/storetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want an error that says %q", err, text)
		}
	}
}

// site is a store, and a cloud whose one machine never boots.
type site struct {
	provider.Provider
	t       *testing.T
	config  reach.Config
	account reach.Account
	made    bool
	// port is where a forward is reached.
	port netip.AddrPort
	// objects are the cloud's, by their owners' nodes.
	objects map[string]string
}

func newSite(t *testing.T, advertised ...string) *site {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	st, _ := storetest.Open(t)
	authority, err := pki.New(st.Key())
	check(t, err)
	log := slog.New(slog.DiscardHandler)
	registry := fleet.New(fleet.Config{Store: st, Authority: authority, Advertise: advertised, Revoked: func(context.Context, address.Agent) {}, Log: log})
	check(t, registry.Start())
	t.Cleanup(registry.Close)

	header := elf.Header64{Machine: uint16(elf.EM_X86_64), Version: uint32(elf.EV_CURRENT)}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	var program bytes.Buffer
	check(t, binary.Write(&program, binary.LittleEndian, header))
	check(t, os.WriteFile(filepath.Join(dir, "tutti-agent"), program.Bytes(), 0o600))

	s := &site{t: t, objects: map[string]string{}}
	s.account = reach.Account{Provider: s, Reach: account.Reach{Wait: time.Millisecond}, Endpoints: provider.Settings{"endpoint": "https://cloud.example"}}
	s.config = reach.Config{
		Store: st, Fleet: registry, Programs: install.Programs(dir), Log: log,
		Server:  &reach.Server{HTTPSPort: "7480", Listening: netip.MustParseAddrPort("127.0.0.1:7440")},
		Account: func(context.Context, string, string) (reach.Account, error) { return s.account, nil },
	}
	return s
}

func (s *site) FindMachine(context.Context, provider.Owner) (provider.Machine, error) {
	if !s.made {
		return provider.Machine{}, fault.ErrNotFound
	}
	return provider.Machine{Running: true, NICs: []provider.NIC{{}}}, nil
}

func (s *site) EnsureAddress(_ context.Context, o provider.Owner, _ provider.AddressSpec) (provider.Address, error) {
	s.objects[o.Node] = "address"
	return provider.Address{IP: s.port.Addr()}, nil
}

func (s *site) EnsureForward(_ context.Context, o provider.Owner, spec provider.ForwardSpec) (provider.Forward, error) {
	s.objects[o.Node] = "forward to " + spec.Machine.Node
	return provider.Forward{Endpoint: s.port}, nil
}

func (s *site) EnsureRule(_ context.Context, o provider.Owner, spec provider.RuleSpec) error {
	if s.objects[o.Node] == "" {
		s.objects[o.Node] = "admit " + spec.Sources[0].String()
	}
	return nil
}

func (s *site) drop(o provider.Owner) error {
	delete(s.objects, o.Node)
	return nil
}

func (s *site) DeleteAddress(_ context.Context, o provider.Owner) error { return s.drop(o) }
func (s *site) DeleteForward(_ context.Context, o provider.Owner) error { return s.drop(o) }
func (s *site) DeleteRule(_ context.Context, o provider.Owner) error    { return s.drop(o) }

// replica is a new one for each call, as after a crash.
func (s *site) replica() *reach.Agents {
	agents := reach.New(s.config)
	s.t.Cleanup(agents.Close)
	return agents
}

func (s *site) machine() cloud.Machine {
	return cloud.Machine{Owner: provider.Owner{UID: "u", Node: "vm", Project: "shop"}, Host: "vm-1", Account: "north", Provider: s}
}

func (s *site) prepare() (spec provider.MachineSpec, err error) {
	err = s.replica().Prepare(s.t.Context(), s.machine(), &spec)
	return spec, err
}

func (s *site) userData() string {
	s.t.Helper()
	spec, err := s.prepare()
	check(s.t, err)
	return spec.UserData
}

func (s *site) await() error { return s.replica().Await(s.t.Context(), s.machine()) }

func (s *site) remove() {
	s.t.Helper()
	check(s.t, s.replica().Remove(s.t.Context(), s.machine()))
}

// enrol comes with a new key, and the token in some user data.
func (s *site) enrol(userData string) (*agentv1.EnrolResponse, error) {
	s.t.Helper()
	key, err := pki.NewKey()
	check(s.t, err)
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, key)
	check(s.t, err)
	token := regexp.MustCompile(`tutti-join\.[\w.]+`).FindString(userData)
	return s.config.Fleet.Enrol(s.t.Context(), &agentv1.EnrolRequest{Token: token, CertificateRequest: request})
}

func TestTokenServesOneMachine(t *testing.T) {
	s := newSite(t, "tutti.example:7440")
	first := s.userData()
	s.made = true
	if s.userData() != first {
		t.Error("a repeat gave other user data")
	}
	says(t, s.await(), "agent_wait", "tutti.example:7440", "tutti.example:7480", "tutti resume")
	enrolled, err := s.enrol(first)
	check(t, err)
	if binding := enrolled.GetBinding(); enrolled.GetProject() != "shop" || binding.GetHost() != "vm-1" || !binding.GetGuest() {
		t.Errorf("enrolled as %v", enrolled)
	}
	s.userData()
	_, err = s.enrol(first)
	says(t, err, "has been used")

	s.remove()
	s.remove()
	if revoked, err := s.config.Fleet.IsRevoked(t.Context(), address.Agent{Project: "shop", Name: "vm-1"}); !revoked {
		t.Errorf("the agent was not revoked (%v)", err)
	}
	second := s.userData()
	_, err = s.enrol(first)
	says(t, err, "not known")
	_, err = s.enrol(second)
	check(t, err)
}

func TestAwaitRenewsTheToken(t *testing.T) {
	s := newSite(t, "tutti.example:7440")
	data := s.userData()
	token, err := pki.ParseToken(pki.JoinToken, regexp.MustCompile(`tutti-join\.[\w.]+`).FindString(data))
	check(t, err)
	check(t, s.config.Fleet.Honour(t.Context(), token, "shop", &fleet.Binding{Host: "vm-1"}, -time.Hour))
	_, err = s.enrol(data)
	says(t, err, "has expired")
	says(t, s.await(), "the machine is gone")
	_, err = s.enrol(data)
	check(t, err)
}

func TestLoopbackIsOnlyForACloudOnThisMachine(t *testing.T) {
	s := newSite(t, "127.0.0.1:7440")
	_, err := s.prepare()
	says(t, err, "127.0.0.1:7440", "--advertise ", "reach=tunnel")
	s.account.Endpoints = provider.Settings{"endpoint": "http://127.0.0.1:8080"}
	if data := s.userData(); !strings.Contains(data, "https://127.0.0.1:7480/agent/amd64") {
		t.Errorf("the user data downloads from elsewhere:\n%s", data)
	}
	s.account.Containers = true
	_, err = s.prepare()
	says(t, err, "a container cannot reach", "--listen")
}

func TestOperatorNamesTheDownload(t *testing.T) {
	s := newSite(t, "localhost:7440", "tutti.example:7440")
	s.config.Server.HTTPS = []string{"files.example:443"}
	data := s.userData()
	if !strings.Contains(data, "https://files.example:443/agent/amd64") || !strings.Contains(data, "--server tutti.example:7440 ") {
		t.Errorf("the user data has other addresses:\n%s", data)
	}
}

func TestWayChangesOnlyUntilTheMachineIsMade(t *testing.T) {
	s := newSite(t, "tutti.example:7440")
	dialling := s.userData()
	s.account.Reach.Way = account.Tunnel
	tunnelled := s.userData()
	if !strings.Contains(tunnelled, "OPENSSH PRIVATE KEY") || strings.Count(tunnelled, "BEGIN") != 1 {
		t.Errorf("the user data must hold the host's private key and no other:\n%s", tunnelled)
	}
	_, err := s.enrol(dialling)
	says(t, err, "not known")
	s.made, s.account.Reach.Way = true, account.Dial
	if s.userData() != tunnelled {
		t.Error("the machine that exists has been given other secrets")
	}
}

func TestPortAdmitsOnlyItsSources(t *testing.T) {
	s := newSite(t)
	s.config.Server = nil
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer mute.Close()
	s.port = netip.MustParseAddrPort(mute.Addr().String())
	expect := func(rule string) {
		t.Helper()
		want := map[string]string{"vm:ssh-address": "address", "vm:ssh-forward": "forward to vm", "vm:ssh-rule": rule}
		if diff := cmp.Diff(want, s.objects); diff != "" {
			t.Error(diff)
		}
	}
	s.userData()
	s.made = true
	says(t, s.await(), "cannot reach the host", "127.0.0.1/32", "ssh_sources")
	expect("admit 127.0.0.1/32")
	s.account.Reach.Sources = []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}
	says(t, s.await(), "192.0.2.0/24")
	expect("admit 192.0.2.0/24")
	if s.remove(); len(s.objects) > 0 {
		t.Errorf("left behind: %v", s.objects)
	}
}

func TestEmbeddedCannotBeDialled(t *testing.T) {
	s := newSite(t)
	s.config.Server, s.account.Reach.Way = nil, account.Dial
	_, err := s.prepare()
	says(t, err, "reach=dial needs a server")
	s.remove()
}
