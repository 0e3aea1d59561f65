package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/explain"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// sketch builds what Describe gives, with every node started.
type sketch struct {
	*orchestratorv1.DescribeResponse
}

func newSketch() sketch {
	return sketch{&orchestratorv1.DescribeResponse{Model: &modelv1.Model{}, Plan: &modelv1.Plan{}, Status: &modelv1.Status{}}}
}

func (s sketch) node(template string, index int, host string) *modelv1.Node {
	node := &modelv1.Node{Id: fmt.Sprintf("%s_%d", strings.ReplaceAll(template, "/", "_"), index), Template: template, Type: "example.Part"}
	if inside, _, scoped := strings.Cut(template, "/"); scoped {
		node.Inside = inside
	}
	s.Model.Nodes = append(s.Model.Nodes, node)
	s.Status.Nodes = append(s.Status.Nodes, &modelv1.NodeStatus{Id: node.Id, Template: template, Type: node.Type, State: modelv1.NodeState_NODE_STATE_STARTED})
	if host != "" {
		s.relate(node.Id, "host", host).Type = normative.HostedOn
	}
	return node
}

func (s sketch) relate(source, requirement, target string) *modelv1.Relationship {
	r := &modelv1.Relationship{Id: source + "." + requirement + ".0", Source: source, Requirement: requirement, Target: target}
	s.Model.Relationships = append(s.Model.Relationships, r)
	return r
}

func (s sketch) create(node, compute string, state modelv1.StepState) {
	id, placement := node+":Standard.create", &modelv1.Placement{Rule: modelv1.PlacementRule_PLACEMENT_RULE_HOSTING_CHAIN, Compute: compute}
	s.Plan.Steps = append(s.Plan.Steps, &modelv1.Step{Id: id, Node: node, Operation: "Standard.create", Placement: placement})
	s.Status.Steps = append(s.Status.Steps, &modelv1.StepStatus{Id: id, Node: node, State: state, Placement: placement})
}

func (s sketch) topology(query url.Values) *topologyPage {
	return newTopologyPage(newForest(s.Model, s.Status), query)
}

func sketchShop() sketch {
	s := newSketch()
	s.node("server", 0, "")
	s.node("web", 0, "server_0")
	s.node("app", 0, "web_0").Properties = map[string]*modelv1.Value{
		"password": {Sensitive: true}, "motto": value.Text("<b>hello</b>"), "peer": value.Ref(&modelv1.Reference{Owner: "db_0", Name: "address"}),
	}
	s.node("db", 0, "").Substitute = &modelv1.Substitute{}
	s.node("db_0/vm", 0, "")
	s.node("db_0/engine", 0, "db_0_vm_0")
	s.node("db_0/probe", 0, "server_0")
	s.relate("app_0", "database", "db_0").Reason = &modelv1.Reason{
		Summary: "it passes the filter", Rejected: []*modelv1.Rejection{{Candidate: "cache_0", Clause: "it is too small"}},
	}
	s.create("app_0", "server_0", modelv1.StepState_STEP_STATE_FAILED)
	s.create("db_0_engine_0", "db_0_vm_0", modelv1.StepState_STEP_STATE_RUNNING)
	return s
}

func sketchFarm() sketch {
	s := newSketch()
	for i := range 1000 {
		server := s.node("server", i, "").Id
		for j := range 4 {
			s.relate(s.node("app", 4*i+j, server).Id, "peer", "server_0")
		}
	}
	s.create("app_3999", "server_999", modelv1.StepState_STEP_STATE_FAILED)
	return s
}

// outlineOf writes boxes as name:state>link(boxes).
func outlineOf(boxes []*box) string {
	var parts []string
	for _, b := range boxes {
		text := b.ID + ":" + b.State.Word
		if b.Fold != nil {
			text = b.Template
			for _, state := range b.Fold.States {
				text += fmt.Sprintf(":%d %s", state.Count, state.Word)
			}
		}
		for _, link := range b.Links.Shown {
			text += ">" + link.Target
		}
		if len(b.Boxes) > 0 {
			text += "(" + outlineOf(b.Boxes) + ")"
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " ")
}

func htmlOf(t *testing.T, page string, content any) string {
	t.Helper()
	w := httptest.NewRecorder()
	v := &visit{Request: httptest.NewRequest(http.MethodGet, "/", nil), Name: &modelv1.DeploymentName{Name: "shop"}}
	render(w, http.StatusOK, frame{Visit: v, Page: page, Content: content})
	if w.Code != http.StatusOK {
		t.Fatal(w.Body)
	}
	return w.Body.String()
}

func TestTopologyNestsFoldsAndFilters(t *testing.T) {
	substitutes := newSketch()
	for i := range mostUnfolded + 1 {
		substitutes.node(substitutes.node("db", i, "").Id+"/vm", 0, "")
	}
	for name, c := range map[string]struct {
		sketch sketch
		query  url.Values
		want   string
	}{
		"nested": {sketchShop(), nil, "server_0:started(web_0:started(app_0:failed>db_0)) " +
			"db_0:started(db_0_vm_0:started(db_0_engine_0:running) db_0_probe_0:started>server_0)"},
		"by text":     {sketchShop(), url.Values{"q": {" WEB "}}, "server_0:started(web_0:started(app_0:failed>db_0))"},
		"no match":    {sketchShop(), url.Values{"q": {"mail"}, "page": {"9"}}, ""},
		"folded":      {sketchFarm(), nil, "server:1000 started(app:1 failed:3999 started>server)"},
		"by state":    {sketchFarm(), url.Values{"state": {"failed"}}, "server_999:started(app_3999:failed>server_0)"},
		"substitutes": {substitutes, nil, "db:7 started(db/vm:7 started)"},
	} {
		if got := outlineOf(c.sketch.topology(c.query).Boxes.Shown); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestTopologyLeadsToTheLogOfAFailure(t *testing.T) {
	for node, s := range map[string]sketch{"app_0": sketchShop(), "app_3999": sketchFarm()} {
		want := `href="/ui/deployments/shop/logs?step=` + node + `%3AStandard.create"`
		if page := htmlOf(t, "topology", s.topology(nil)); !strings.Contains(page, want) {
			t.Errorf("no %s in %s", want, page)
		}
	}
}

func TestPagesOfALargeTopologyAreSmallAndMissNoNode(t *testing.T) {
	crowd, chain := newSketch(), newSketch()
	for i, below := 0, ""; i < 5000; i++ {
		crowd.node(fmt.Sprint("n", i), 0, map[bool]string{true: "n0_0"}[i > 0])
		below = chain.node(fmt.Sprint("n", i), 0, below).Id
	}
	for name, c := range map[string]struct {
		sketch   sketch
		template string
	}{"instances": {sketchFarm(), "server"}, "one host": {crowd, ""}, "a chain": {chain, ""}} {
		f, seen := newForest(c.sketch.Model, c.sketch.Status), map[string]bool{}
		var page *topologyPage
		for number := 1; number != 0; number = page.Boxes.Next {
			page = newTopologyPage(f, url.Values{"template": {c.template}, "page": {fmt.Sprint(number)}})
			boxes := slices.Clone(page.Boxes.Shown)
			for i := 0; i < len(boxes); i++ {
				seen[boxes[i].ID], boxes = true, append(boxes, boxes[i].Boxes...)
			}
			if len(boxes) > pageSize+deepestNesting {
				t.Errorf("%s: page %d has %d boxes", name, number, len(boxes))
			}
		}
		if size := len(htmlOf(t, "topology", page)); len(seen) != 5000 || size > 128<<10 {
			t.Errorf("%s: %d nodes were shown, and the last page has %d bytes", name, len(seen), size)
		}
	}
}

func TestNodePageGivesReasonsAndKeepsValuesText(t *testing.T) {
	s := sketchShop()
	s.Explanations = explain.Deployed(explain.Planned{Model: s.Model, Plan: s.Plan}, explain.Planned{}, "app_0")
	page, err := newNodePage(s.DescribeResponse, "app_0")
	if err != nil {
		t.Fatal(err)
	}
	html := htmlOf(t, "node", page)
	for _, want := range []string{
		"it passes the filter", "cache_0: it is too small", "app_0 is hosted on web_0, which is on server_0", "/nodes/db_0",
		"password</dt><dd>(sensitive)", "&lt;b&gt;hello", "peer</dt><dd>(known at run time)", "logs?step=app_0%3AStandard.create",
	} {
		if !strings.Contains(html, want) {
			t.Errorf("no %q in %s", want, html)
		}
	}
}

func TestNodePageHasOperationsThatTheLatestRunLacks(t *testing.T) {
	s := sketchShop()
	standing := explain.Planned{Model: s.Model, Plan: s.Plan}
	s.Plan, s.Status.Steps = &modelv1.Plan{}, nil
	s.create("web_0", "server_0", modelv1.StepState_STEP_STATE_RUNNING)
	s.Explanations = explain.Deployed(explain.Planned{Model: s.Model, Plan: s.Plan}, standing, "app_0")
	page, err := newNodePage(s.DescribeResponse, "app_0")
	if err != nil {
		t.Fatal(err)
	}
	html := htmlOf(t, "node", page)
	for _, want := range []string{"operation-app_0:Standard.create", "not in the latest run", "app_0 is hosted on web_0, which is on server_0"} {
		if !strings.Contains(html, want) {
			t.Errorf("no %q in %s", want, html)
		}
	}
	if got := len(page.Operations.Shown); got != 1 {
		t.Errorf("%d operations in %s", got, html)
	}
}

func TestNodePageTellsAttributesFromProperties(t *testing.T) {
	s := sketchShop()
	s.Model.Nodes[2].Properties["port"] = value.Text("80")
	for _, now := range []namedValue{
		{"login", value.List(value.Text("alice"), &modelv1.Value{Sensitive: true})},
		{"motto", value.Text("<b>hello</b>")},
		{"password", &modelv1.Value{Sensitive: true}},
		{"peer", value.Text("10.0.0.7")},
		{"port", value.Text("8080")},
	} {
		s.Values = append(s.Values, &modelv1.Assignment{Target: &modelv1.Reference{Name: now.Name}, Value: now.Value})
	}
	page, err := newNodePage(s.DescribeResponse, "app_0")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, named := range slices.Concat(page.Values.Properties, []namedValue{{Name: "attributes"}}, page.Values.Attributes) {
		got = append(got, named.Name+" "+valueText(named.Value))
	}
	want := []string{
		"motto <b>hello</b>", "password (sensitive)", "peer 10.0.0.7", "port 80", "attributes (not set)", `login ["alice","(sensitive)"]`, "port 8080",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNodePageIsBounded(t *testing.T) {
	page, err := newNodePage(sketchFarm().DescribeResponse, "server_0")
	if err != nil {
		t.Fatal(err)
	}
	if html := htmlOf(t, "node", page); len(page.Incoming.Shown) != mostRelated || !strings.Contains(html, "and 3904 more") {
		t.Errorf("%d relationships in %s", len(page.Incoming.Shown), html)
	}
}

func TestNodePageOfANodeThatTheModelLacks(t *testing.T) {
	s := sketchShop()
	s.Status.Nodes = append(s.Status.Nodes, &modelv1.NodeStatus{Id: "old_0", State: modelv1.NodeState_NODE_STATE_DELETING})
	if page, err := newNodePage(s.DescribeResponse, "old_0"); err != nil || !strings.Contains(htmlOf(t, "node", page), "deleting") {
		t.Errorf("a departing node gives %v, %v", page, err)
	}
	if _, err := newNodePage(s.DescribeResponse, "nothing_0"); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("an unknown node gives %v", err)
	}
}
