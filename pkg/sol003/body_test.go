package sol003

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/sol013"
)

func given(t *testing.T, text string) *structpb.Struct {
	t.Helper()
	s := &structpb.Struct{}
	if err := s.UnmarshalJSON([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return s
}

func printed(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestNoBodyShowsASecret(t *testing.T) {
	const connection = `{"id": "vim", "vimType": "T", "accessInfo": {"projectId": "shown", "password": "HIDDEN", "apiKey": "HIDDEN"},
		"interfaceInfo": {"endpoint": "https://me:HIDDEN@vim.example"}, "extra": {"token": "HIDDEN"}}`
	const parameters = `{"licence": "HIDDEN", "deep": [{"dbPassword": "HIDDEN"}], "login": {"token": "HIDDEN", "keys": {"k": "HIDDEN"}}}`
	names := []string{"licence"}
	for _, connections := range []string{`[` + connection + `]`, `{"vim": ` + connection + `}`} {
		request := given(t, `{"vimConnectionInfo": `+connections+`, "additionalParams": `+parameters+`}`)
		o := &nfvv1.Occurrence{SecretNames: names, Request: request, ChangedInfo: request}
		i := &nfvv1.Instance{
			SecretNames: names, VimConnections: map[string]*structpb.Struct{"vim": given(t, connection)},
			Metadata: given(t, parameters), Extensions: given(t, parameters), ConfigurableProperties: given(t, parameters),
		}
		for _, call := range []sol013.Call{{Major: 1}, {Major: 2}} {
			for _, body := range []object{instanceBody(i, call), occurrenceBody(o, call), Changes(o, call.Major)} {
				if text := printed(t, body); strings.Contains(text, "HIDDEN") || !strings.Contains(text, `"projectId":"shown"`) {
					t.Errorf("v%d shows too much or too little: %s", call.Major, text)
				}
			}
		}
	}
}

func TestAffectedVnfcsNameTheirResourceAndConnection(t *testing.T) {
	added := func(r *nfvv1.Resource) *nfvv1.ResourceChange {
		return &nfvv1.ResourceChange{Resource: r, Effect: nfvv1.Effect_EFFECT_ADDED}
	}
	o := &nfvv1.Occurrence{VimConnection: "vim", Changes: []*nfvv1.ResourceChange{
		added(&nfvv1.Resource{Kind: nfvv1.ResourceKind_RESOURCE_KIND_COMPUTE, Id: "w_0", Template: "w", ResourceId: "m-1"}),
		added(&nfvv1.Resource{Kind: nfvv1.ResourceKind_RESOURCE_KIND_PORT, Id: "cp_0", Vnfc: "w_0"}),
	}}
	want := `{"affectedVnfcs":[{"affectedVnfcCpIds":["cp_0"],"changeType":"ADDED",` +
		`"computeResource":{"resourceId":"m-1","vimConnectionId":"vim"},"id":"w_0","vduId":"w"}]}`
	if got := printed(t, Changes(o, 1)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLinksOfferWhatTheStateAllows(t *testing.T) {
	ofInstance := func(i *nfvv1.Instance) object { return instanceLinks(i, sol013.Call{}) }
	inState := func(s nfvv1.State) object { return occurrenceLinks(&nfvv1.Occurrence{State: s}, sol013.Call{}) }
	shape := &modelv1.VnfShape{}
	for want, links := range map[string]object{
		"instantiate self": ofInstance(&nfvv1.Instance{}),
		"changeFlavour heal operate scaleToLevel self terminate":       ofInstance(&nfvv1.Instance{Shape: shape}),
		"changeFlavour heal operate scale scaleToLevel self terminate": ofInstance(&nfvv1.Instance{Shape: shape, MaxLevels: map[string]uint32{"a": 1}}),
		"cancel self vnfInstance":                                      inState(nfvv1.State_STATE_PROCESSING),
		"fail retry rollback self vnfInstance":                         inState(nfvv1.State_STATE_FAILED_TEMP),
		"self vnfInstance":                                             inState(nfvv1.State_STATE_COMPLETED),
	} {
		if got := strings.Join(slices.Sorted(maps.Keys(links)), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
