package providertest

import (
	"os"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/account"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// Subject is a provider to be tested, and where. It has either Start or Settings.
type Subject struct {
	Kind provider.Kind
	// Start starts a stand-in. Each part of the test has its own.
	Start func(testing.TB, Options) Cloud
	// Settings lead to a real cloud, which the parts of the test use one at a time.
	Settings provider.Settings
	// Objects, which is optional, lists in order what a real cloud holds for the
	// deployments whose UIDs these are, as "kind name".
	Objects func(uids ...string) []string
	// Machine is what every machine is asked to be, but for its NICs.
	Machine provider.MachineSpec
	// AbsentImage is the name of one that cannot be had, if "tutti:absent:image" will not do.
	AbsentImage string
}

// Run checks that a provider keeps the contract of [provider.Provider]. It deletes
// what it creates, whether it passes or fails.
func Run(t *testing.T, subject Subject) {
	t.Helper()
	type part struct {
		name  string
		check func(*trial)
	}
	parts := []part{
		{"Repeats", checkRepeats},
		{"Machine", checkMachine},
		{"DefaultNetwork", checkDefaultNetwork},
		{"VolumeOutlivesMachine", checkVolume},
		{"AddressesLast", checkAddressesLast},
		{"Checker", checkChecker},
		{"Ports", checkPorts},
		{"Neighbours", checkNeighbours},
		{"SimilarNames", checkSimilarNames},
		{"Concurrent", checkConcurrent},
	}
	if subject.Start != nil {
		parts = append(parts, part{"BadCredentials", checkBadCredentials}, part{"Quota", checkQuota})
		for i, step := range new(site).steps() {
			parts = append(parts, part{"CutOff/" + step.name, func(a *trial) { checkCutOff(a, i) }})
		}
	}
	for _, part := range parts {
		t.Run(part.name, func(t *testing.T) {
			if subject.Start != nil {
				t.Parallel()
			}
			part.check(newTrial(t, subject))
		})
	}
}

// RunLive runs the test against a real account, which costs money. It skips unless the
// variable, such as TUTTI_LIVE_AZURE, names a file such as `tutti provider add --from` reads.
func RunLive(t *testing.T, kind provider.Kind, variable string) {
	t.Helper()
	path := os.Getenv(variable)
	if path == "" {
		t.Skipf("%s names no file of settings", variable)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	settings := provider.Settings{}
	if err := account.Decode(content, settings); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	stored, err := account.New("live", kind, settings, nil)
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	Run(t, Subject{Kind: kind, Settings: account.Settings(stored)})
}
