package providertest_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack"
	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack/cloudstacktest"
	"github.com/tutti-tosca/tutti/pkg/provider/providertest"
)

// The live account here is a stand-in that the contract test knows only by its settings.
func TestLiveRunCleansUp(t *testing.T) {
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
	t.Run("live", func(t *testing.T) { providertest.RunLive(t, cloudstack.Kind(), "TUTTI_LIVE_STAND_IN") })
	if after := cloud.Objects(); booted == 0 || !slices.Equal(after, before) {
		t.Errorf("after %d machines, the cloud holds %q, and at first held %q", booted, after, before)
	}
}
