//go:build e2e

package security_test

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	eventsv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/events/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/test/harness"
)

func TestProjectSeesAndUsesNothingOfAnothers(t *testing.T) {
	s := newSite(t)
	bank := s.member("admin", "bank")
	events, err := eventsv1.NewEventServiceClient(bank.dial()).Events(t.Context(), &eventsv1.EventsRequest{Project: "bank"})
	harness.Check(t, err)
	_, err = events.Recv()
	harness.Check(t, err)
	s.stockShop()
	s.server.Agent("--pool", "shop-pool", "--project", "shop")
	shop := s.root.in("shop")
	shop.run("deploy hosted --name shop-app --host server=shop-host").Exits(0)
	harness.Eventually(t, "the pool to be known", func() bool { return strings.Contains(shop.run("plan pooled").Exits(1).Output(), "shop-pool") })

	for _, command := range []string{"list", "catalog list", "inventory list", "agent list", "token list", "audit"} {
		bank.lacks(command+" --format json", "shop")
	}
	for command, name := range map[string]string{
		"status ": "shop-web", "logs ": "shop-app", "undeploy --yes ": "shop-web", "catalog remove ": "shop-queue",
		"inventory remove ": "shop-database", "agent revoke ": "shop-host", "deploy hosted --detach --name app --host server=": "shop-host",
	} {
		theirs, nobodys := bank.run(command+name).Exits(1).Output(), bank.run(command+"no-such-name").Exits(1).Output()
		if strings.ReplaceAll(theirs, name, "no-such-name") != nobodys {
			t.Errorf("%s tells another project's name from an unknown one:\n%s\n%s", command, theirs, nobodys)
		}
	}
	for _, command := range []string{"plan dangling", "plan hosted --compute inventory", "plan pooled"} {
		shop.run(command).Says("shop-")
		lacks(t, command, bank.run(command).Exits(1).Output(), "shop")
	}

	bank.run("deploy web --name first").Exits(0)
	event, err := events.Recv()
	if name := event.GetChange().GetSummary().GetName(); err != nil || name.GetName() != "first" {
		t.Errorf("the project's first event is of %v (%v)", name, err)
	}
	listed, err := orchestratorv1.NewOrchestratorServiceClient(bank.dial()).ListProjects(t.Context(), &orchestratorv1.ListProjectsRequest{})
	if err != nil || !slices.Equal(listed.GetProjects(), []string{"bank"}) {
		t.Errorf("the project is told of the projects %v (%v)", listed.GetProjects(), err)
	}
}

func TestAgentRunsNothingForAnotherProjectsPoolOfTheSameName(t *testing.T) {
	s := newSite(t)
	s.sandbox.Write("pooled/service.yaml", []byte(strings.ReplaceAll(harness.Read(t, s.sandbox.Dir+"/pooled/service.yaml"), "nowhere", "orchestrator")))
	s.server.Agent("--pool", "orchestrator", "--project", "shop")
	r := s.sandbox.Record("pooled")
	// The bank's task is offered first, so it would have run by the time that the shop's has.
	s.root.in("bank").run("deploy pooled --name job --detach").Exits(0)
	s.root.in("shop").run("deploy pooled --name job").Exits(0)
	r.Ran("create")
	s.root.in("bank").run("status job").Exits(0).Says("running")
}

func TestSavedPlanStaysInItsProject(t *testing.T) {
	s := newSite(t)
	s.root.in("shop").run("plan web --name web --out web.plan").Exits(0)
	s.member("operator", "bank").run("deploy web.plan").Exits(1).Says("saved for another")
	s.root.run("deploy web.plan").Exits(0)
	s.root.in("shop").run("status web").Exits(0)
}

func inline(path, content string) *modelv1.File {
	return &modelv1.File{Path: path, Digest: digest.Of([]byte(content)), Size: uint64(len(content)), Content: []byte(content)}
}

// packageOf returns a folder's service.yaml with further files.
func (s *site) packageOf(folder string, files ...*modelv1.File) *modelv1.Package {
	s.Helper()
	entry := inline("service.yaml", harness.Read(s, s.sandbox.Dir+"/"+folder+"/service.yaml"))
	entry.Definition = true
	return &modelv1.Package{Entry: "service.yaml", Files: append(files, entry)}
}

func TestDigestGivesNothingOfAnotherProjectsFile(t *testing.T) {
	s := newSite(t)
	s.server.Agent("--host", "bank-host", "--project", "bank")
	large, small := strings.Repeat("the shop's customers\n", 100_000), "the shop's key\n"
	s.sandbox.Write("web/large.txt", []byte(large))
	s.sandbox.Write("web/small.txt", []byte(small))
	s.root.in("shop").run("deploy web --name web").Exits(0)
	conn := s.member("admin", "bank").dial()
	bank := orchestratorv1.NewOrchestratorServiceClient(conn)

	for _, content := range []string{large, small, "what nobody has"} {
		file := inline("data.txt", content)
		file.Content = nil
		request := &orchestratorv1.DeployRequest{Name: &modelv1.DeploymentName{Project: "bank", Name: file.GetDigest()}, Package: s.packageOf("web", file)}
		wanted := func(method string, response interface{ GetMissing() []string }, err error) {
			if err != nil || !slices.Equal(response.GetMissing(), []string{file.GetDigest()}) {
				t.Errorf("%s with the digest of %.20q gave %v, %v", method, content, response, err)
			}
		}
		if err := s.upload(bank, file.GetDigest(), ""); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("an upload without the content gave %v", err)
		}
		deployed, err := bank.Deploy(t.Context(), request)
		wanted("Deploy", deployed, err)
		added, err := bank.AddToCatalog(t.Context(), &orchestratorv1.AddToCatalogRequest{Project: "bank", Name: "x", Package: s.packageOf("entry", file)})
		wanted("AddToCatalog", added, err)
		programs := map[string]string{runtime.GOARCH: file.GetDigest()}
		upgraded, err := fleetv1.NewFleetServiceClient(conn).UpgradeAgents(t.Context(), &fleetv1.UpgradeAgentsRequest{Project: "bank", Programs: programs})
		wanted("UpgradeAgents", upgraded, err)

		harness.Check(t, s.upload(bank, file.GetDigest(), content))
		if deployed, err := bank.Deploy(t.Context(), request); deployed.GetSummary() == nil {
			t.Errorf("once the content was shown, Deploy gave %v, %v", deployed, err)
		}
	}
}

func (s *site) upload(client orchestratorv1.OrchestratorServiceClient, sum, content string) error {
	s.Helper()
	stream, err := client.Upload(s.Context())
	harness.Check(s, err)
	harness.Check(s, stream.Send(&orchestratorv1.UploadRequest{Project: "bank", Digest: sum, Data: []byte(content)}))
	_, err = stream.CloseAndRecv()
	return err
}

func TestChosenUIDGivesNothingOfAnotherDeployment(t *testing.T) {
	s := newSite(t)
	s.server.Agent("--host", "shop-host", "--project", "shop")
	shop, bank := s.member("operator", "shop"), s.member("operator", "bank")
	shop.run("deploy hosted --name app --host server=shop-host").Exits(0)
	shop.run("logs app").Exits(0).Says("printed for")
	var status struct{ Summary struct{ UID string } }
	shop.run("status app --format json").Exits(0).Decode(&status)

	response, err := orchestratorv1.NewOrchestratorServiceClient(bank.dial()).Deploy(t.Context(), &orchestratorv1.DeployRequest{
		Name: &modelv1.DeploymentName{Project: "bank", Name: "app"}, Uid: status.Summary.UID, Package: s.packageOf("web"),
	})
	harness.Check(t, err)
	if status.Summary.UID == "" || response.GetSummary().GetUid() == status.Summary.UID {
		t.Errorf("both deployments have the uid %q", status.Summary.UID)
	}
	bank.lacks("logs app", "printed for")
}

func TestEmbeddedProjectsKeepNamesApartAndAreRecorded(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Unpack("testdata/shop.txtar", ".")
	for _, project := range []string{"shop", "the bank.*"} {
		s.Tutti("deploy", "hosted", "--name", "app", "--compute", "local", "--project", project).Exits(0)
	}
	s.Tutti("status", "app").Exits(1)
	s.Tutti("undeploy", "app", "--project", "").Exits(2)
	s.Tutti("undeploy", "app", "--project", "shop").Exits(0)
	s.Setenv("TUTTI_PROJECT", "the bank.*")
	s.Tutti("logs", "app").Exits(0).Says("printed for")
	s.Tutti("audit").Exits(0).Says("(local)", "Deploy name=app", "Undeploy name=app")
}
