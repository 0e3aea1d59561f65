//go:build e2e

package security_test

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	_ "github.com/tutti-tosca/tutti/pkg/gen/tutti/account/v1"
	_ "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
	_ "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	_ "github.com/tutti-tosca/tutti/pkg/gen/tutti/events/v1"
	_ "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	_ "github.com/tutti-tosca/tutti/pkg/gen/tutti/notify/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/test/harness"
)

var roles = []string{"viewer", "operator", "admin"}

const (
	ofDeployment = `{"name": {"project": "PROJECT", "name": "shop-web"}}`
	ofProject    = `{"project": "PROJECT"}`
	ofAgent      = `{"project": "PROJECT", "agent": "shop-host"}`
)

// methods spells out each method's least role, apart from the contracts, with a
// request that would see or change something of a project's.
var methods = map[string]struct{ role, request string }{
	"List":              {"viewer", ofProject},
	"Status":            {"viewer", ofDeployment},
	"Describe":          {"viewer", ofDeployment},
	"Watch":             {"viewer", ofDeployment},
	"Logs":              {"viewer", ofDeployment},
	"Outputs":           {"viewer", ofDeployment},
	"History":           {"viewer", ofDeployment},
	"AwaitErrand":       {"viewer", ofDeployment},
	"ListResources":     {"viewer", ofProject},
	"ListCatalog":       {"viewer", ofProject},
	"ListAgents":        {"viewer", ofProject},
	"ListAccounts":      {"viewer", ofProject},
	"Events":            {"viewer", ofProject},
	"Plan":              {"operator", ofProject},
	"Deploy":            {"operator", ofDeployment},
	"Upload":            {"operator", ofProject},
	"Resume":            {"operator", ofDeployment},
	"Interrupt":         {"operator", ofDeployment},
	"Cancel":            {"operator", ofDeployment},
	"Run":               {"operator", ofDeployment},
	"Change":            {"operator", ofDeployment},
	"Notify":            {"operator", ofDeployment},
	"Undeploy":          {"operator", ofDeployment},
	"AddResources":      {"operator", ofProject},
	"RemoveResource":    {"operator", `{"project": "PROJECT", "name": "shop-database"}`},
	"AddToCatalog":      {"operator", ofProject},
	"RemoveFromCatalog": {"operator", `{"project": "PROJECT", "name": "shop-queue"}`},
	"AddAccount":        {"admin", ofProject},
	"RemoveAccount":     {"admin", ofProject},
	"InviteAgent":       {"admin", `{"project": "PROJECT", "binding": {"host": "new"}}`},
	"DrainAgent":        {"admin", ofAgent},
	"UndrainAgent":      {"admin", ofAgent},
	"UpgradeAgents":     {"admin", ofProject},
	"RevokeAgent":       {"admin", ofAgent},
	"CreateToken":       {"admin", `{"project": "PROJECT", "name": "new", "role": "ROLE_ADMIN"}`},
	"Audit":             {"admin", `{"only_project": "PROJECT"}`},
	"Identify":          {"viewer", `{}`},
	"ListProjects":      {"viewer", `{}`},
	"ListTokens":        {"admin", `{}`},
	"RevokeToken":       {"admin", `{}`},
	"Backup":            {"admin", `{}`},
}

// publicMethods asks the server what it serves.
func (s *site) publicMethods() map[string]protoreflect.MethodDescriptor {
	s.Helper()
	stream, err := reflectionv1.NewServerReflectionClient(s.root.dial()).ServerReflectionInfo(s.Context())
	harness.Check(s, err)
	harness.Check(s, stream.Send(&reflectionv1.ServerReflectionRequest{MessageRequest: &reflectionv1.ServerReflectionRequest_ListServices{}}))
	response, err := stream.Recv()
	harness.Check(s, err)
	found := map[string]protoreflect.MethodDescriptor{}
	for _, service := range response.GetListServicesResponse().GetService() {
		if name := service.GetName(); strings.HasPrefix(name, "tutti.") && name != "tutti.agent.v1.AgentService" {
			descriptor, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(name))
			harness.Check(s, err)
			all := descriptor.(protoreflect.ServiceDescriptor).Methods()
			for i := range all.Len() {
				found[string(all.Get(i).Name())] = all.Get(i)
			}
		}
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(methods)), slices.Sorted(maps.Keys(found))); diff != "" {
		s.Fatalf("the table and the server have different methods:\n%s", diff)
	}
	return found
}

// invoke sends a method its request from the table, and waits for the first answer.
func (s *site) invoke(conn *grpc.ClientConn, method protoreflect.MethodDescriptor, project string) error {
	s.Helper()
	request := dynamicpb.NewMessage(method.Input())
	harness.Check(s, protojson.Unmarshal([]byte(strings.ReplaceAll(methods[string(method.Name())].request, "PROJECT", project)), request))
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, "/"+string(method.Parent().FullName())+"/"+string(method.Name()))
	harness.Check(s, err)
	// When sending fails, receiving has the reason.
	_ = stream.SendMsg(request)
	if err := stream.RecvMsg(dynamicpb.NewMessage(method.Output())); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// stateOfShop leaves out the times that move by themselves.
func (s *site) stateOfShop() (state string) {
	s.Helper()
	for _, command := range []string{"status shop-web", "list", "catalog list", "inventory list", "provider list", "agent list", "token list"} {
		state += s.root.in("shop").run(command + " --format json").Exits(0).Stdout
	}
	return regexp.MustCompile(`"last_seen": ".*"`).ReplaceAllString(state, "")
}

func TestEveryMethodRefusesStrangersLesserRolesAndOtherProjects(t *testing.T) {
	s := newSite(t)
	s.stockShop()
	expired, revoked := s.root.mint("expired --role admin --all-projects --ttl 1ms"), s.root.mint("revoked --role admin --all-projects")
	s.root.run("token revoke " + revoked.token.ID).Exits(0)
	strangers := map[string]*grpc.ClientConn{
		"no token":         s.dial(),
		"an unknown token": s.user(pki.NewToken(pki.APIToken, s.root.token.Pin).Reveal()).dial(),
		"a wrong secret":   s.user(s.root.token.Reveal() + "x").dial(),
		"an expired token": expired.dial(),
		"a revoked token":  revoked.dial(),
	}
	shop, lab := map[string]*grpc.ClientConn{}, map[string]*grpc.ClientConn{}
	for _, role := range roles {
		shop[role], lab[role] = s.member(role, "shop").dial(), s.member(role, "lab").dial()
	}
	before := s.stateOfShop()

	for name, method := range s.publicMethods() {
		expect := func(who string, conn *grpc.ClientConn, want error) {
			if err := s.invoke(conn, method, "shop"); !errors.Is(err, want) {
				t.Errorf("%s with %s gave %v, want %v", name, who, err, want)
			}
		}
		for who, conn := range strangers {
			expect(who, conn, fault.ErrUnauthenticated)
		}
		least := methods[name].role
		for _, role := range roles[:slices.Index(roles, least)] {
			expect("the role "+role, shop[role], fault.ErrForbidden)
		}
		if name != "Identify" && name != "ListProjects" && name != "ListTokens" && name != "RevokeToken" {
			expect("another project's admin", lab["admin"], fault.ErrForbidden)
		}
		enough := lab[least]
		if name == "Backup" {
			enough = s.root.dial()
		}
		if err := s.invoke(enough, method, "lab"); errors.Is(err, fault.ErrForbidden) || errors.Is(err, fault.ErrUnauthenticated) {
			t.Errorf("%s with the role %s gave %v", name, least, err)
		}
	}
	if diff := cmp.Diff(before, s.stateOfShop()); diff != "" {
		t.Errorf("refused calls changed something:\n%s", diff)
	}
}

func TestSensitiveOutputsNeedAnOperator(t *testing.T) {
	s := newSite(t)
	viewer, operator := s.member("viewer", "shop"), s.member("operator", "shop")
	operator.run("deploy web --name web").Exits(0)
	viewer.run("outputs web").Exits(0).Says("(sensitive)")
	refused := viewer.run("outputs web --show-sensitive").Exits(1).Says("needs the role operator")
	lacks(t, "the refusal", refused.Output(), "open-sesame")
	for _, command := range []string{"outputs web", "status web", "explain web web"} {
		viewer.lacks(command+" --format json", "open-sesame")
	}
	operator.run("outputs web --show-sensitive").Exits(0).Says("open-sesame")
}

func TestMetricsAndProfilesNeedATokenForEveryProject(t *testing.T) {
	s := newSite(t)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: pki.ClientTLS(s.root.token.Pin, pki.Orchestrator, nil)}}
	defer client.CloseIdleConnections()
	for _, test := range []struct {
		who, token        string
		metrics, profiles int
	}{
		{"no token", "", http.StatusUnauthorized, http.StatusUnauthorized},
		{"one project's admin", s.member("admin", "shop").token.Reveal(), http.StatusForbidden, http.StatusForbidden},
		{"a viewer", s.root.mint("scraper --role viewer --all-projects").token.Reveal(), http.StatusOK, http.StatusForbidden},
		{"an admin", s.root.token.Reveal(), http.StatusOK, http.StatusOK},
	} {
		for path, want := range map[string]int{"/metrics": test.metrics, "/debug/pprof/": test.profiles} {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+s.server.HTTPAddress+path, http.NoBody)
			harness.Check(t, err)
			if test.token != "" {
				request.Header.Set("Authorization", "Bearer "+test.token)
			}
			response, err := client.Do(request)
			harness.Check(t, err)
			response.Body.Close()
			if response.StatusCode != want {
				t.Errorf("%s for %s gave %s, want %d", path, test.who, response.Status, want)
			}
		}
	}
}
