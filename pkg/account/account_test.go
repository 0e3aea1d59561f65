package account_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/account"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

func kind() provider.Kind {
	return provider.Kind{Name: "sky", Settings: []provider.Setting{
		{Name: "endpoint"}, {Name: "zone"}, {Name: "secret_key", Required: true, Secret: true},
	}}
}

func TestSettingsAreChecked(t *testing.T) {
	for setting, refusal := range map[string]string{
		"endpoint=https://cloud.example.com/api":       "",
		"endpoint=http://127.0.0.1:8080/api":           "",
		"endpoint=http://[::1]/":                       "",
		"endpoint=http://cloud.example.com":            "https://",
		"endpoint=http://localhost.example.com":        "https://",
		"endpoint=ftp://127.0.0.1":                     "https://",
		"endpoint=https://me:hunter2@example.com":      "no user",
		"endpoint=https://":                            "must be a URL",
		"zome=north":                                   `did you mean "zone"`,
		"hunter2hunter2=":                              "",
		"hunter2hunter2==":                             "has only endpoint, zone",
		"secret_key=" + " ":                            "needs a value for secret_key",
		"reach=walk":                                   "dial or tunnel",
		"agent_wait=soon":                              "agent_wait",
		"ssh_sources=everyone":                         "ssh_sources",
		"zone=" + strings.Repeat("x", account.MaxSize): "64 KiB",
	} {
		name, text, _ := strings.Cut(setting, "=")
		settings := provider.Settings{"secret_key": "hunter2"}
		settings[name] = text
		_, err := account.New("a", kind(), settings, nil)
		if (err == nil) != (refusal == "") || err != nil && (!strings.Contains(err.Error(), refusal) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%.50s gave %v, want %q", setting, err, refusal)
		}
	}
}

func TestReplacingKeepsNoSecret(t *testing.T) {
	first, err := account.New("a", kind(), provider.Settings{"zone": "north", "reach": "dial", "secret_key": "old\r\n"}, nil)
	if err != nil || first.GetSecrets()["secret_key"] != "old" || strings.Contains(first.GetAccount().String(), "old") {
		t.Fatalf("got %v, %v", first, err)
	}
	if _, err := account.New("a", kind(), provider.Settings{"endpoint": "https://example.com"}, first.GetAccount()); err == nil {
		t.Error("the stored secret would go to another endpoint")
	}
	second, err := account.New("a", kind(), provider.Settings{"reach": "", "secret_key": "n+w"}, first.GetAccount())
	if got := account.Settings(second); err != nil || !maps.Equal(got, provider.Settings{"zone": "north", "secret_key": "n+w"}) {
		t.Errorf("got %v, %v", got, err)
	}
	if got := account.Masker(second)("n+w, ?key=n%2Bw, north"); got != "***, ?key=***, north" {
		t.Errorf("masked as %q", got)
	}
}

func TestFilesAreReadAsWritten(t *testing.T) {
	for _, file := range []string{"\ufeffzone: 007\r\nsecret_key: 1e3\r\n", `{"zone": "007", "secret_key": 1e3}`} {
		got := provider.Settings{}
		if err := account.Decode([]byte(file), got); err != nil || !maps.Equal(got, provider.Settings{"zone": "007", "secret_key": "1e3"}) {
			t.Errorf("%q gave %v, %v", file, got, err)
		}
	}
	for _, file := range []string{"hunter2", "secret_key: *hunter2", "secret_key: [hunter2]"} {
		if err := account.Decode([]byte(file), provider.Settings{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", file, err)
		}
	}
}
