package cloudstack

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack/cloudstacktest"
	"github.com/tutti-tosca/tutti/pkg/provider/providertest"
)

// hurried hardly waits, since time passes in the stand-in only by requests.
func hurried() provider.Kind {
	kind := Kind()
	kind.Open = func(settings provider.Settings) (provider.Provider, error) {
		p, err := open(settings)
		if a, ok := p.(*account); ok {
			a.pace = time.Microsecond
		}
		return p, err
	}
	return kind
}

func TestContract(t *testing.T) {
	t.Parallel()
	providertest.Run(t, providertest.Subject{Kind: hurried(), Start: cloudstacktest.Start})
}

func TestLive(t *testing.T) {
	providertest.RunLive(t, Kind(), "TUTTI_LIVE_CLOUDSTACK")
}

// The live account here is a stand-in that the contract test knows only by its settings.
func TestARunThatKnowsOnlySettingsCleansUp(t *testing.T) {
	booted := 0
	cloud := cloudstacktest.Start(t, providertest.Options{Booted: func(string, string) { booted++ }})
	before, file := cloud.Objects(), filepath.Join(t.TempDir(), "settings.yaml")
	settings, err := yaml.Marshal(cloud.Settings())
	if err == nil {
		err = os.WriteFile(file, settings, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TUTTI_LIVE_STAND_IN", file)
	t.Run("live", func(t *testing.T) { providertest.RunLive(t, hurried(), "TUTTI_LIVE_STAND_IN") })
	if after := cloud.Objects(); booted == 0 || !slices.Equal(after, before) {
		t.Errorf("after %d machines, the cloud holds %q, and at first held %q", booted, after, before)
	}
}
