package lccn

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

// filter is a LifecycleChangeNotificationsFilter (SOL003 5.5.3.12). Every list that
// is given must match, by any one of its items.
type filter struct {
	Instances  instanceFilter `json:"vnfInstanceSubscriptionFilter,omitzero"`
	Types      []string       `json:"notificationTypes,omitempty"`
	Operations []string       `json:"operationTypes,omitempty"`
	States     []string       `json:"operationStates,omitempty"`
}

type instanceFilter struct {
	Descriptors []string   `json:"vnfdIds,omitempty"`
	Providers   []provider `json:"vnfProductsFromProviders,omitempty"`
	IDs         []string   `json:"vnfInstanceIds,omitempty"`
	Names       []string   `json:"vnfInstanceNames,omitempty"`
}

type provider struct {
	Name     string    `json:"vnfProvider"`
	Products []product `json:"vnfProducts,omitempty"`
}

type product struct {
	Name     string    `json:"vnfProductName"`
	Versions []version `json:"versions,omitempty"`
}

type version struct {
	Software    string   `json:"vnfSoftwareVersion"`
	Descriptors []string `json:"vnfdVersions,omitempty"`
}

func readFilter(stored []byte) (read filter, err error) {
	if len(stored) > 0 {
		err = json.Unmarshal(stored, &read)
	}
	return read, err
}

func (f filter) matches(event *nfvv1.Event) bool {
	if !allows(f.Types, notificationType(event)) || !f.Instances.matches(event.GetInstance()) {
		return false
	}
	o := event.GetOccurrence()
	return o == nil || allows(f.Operations, vnfm.OperationName(o.GetOperation())) && allows(f.States, vnfm.StateName(o.GetState()))
}

func (f instanceFilter) matches(instance *nfvv1.Instance) bool {
	is := instance.GetProduct()
	return allows(f.IDs, instance.GetId()) && allows(f.Names, instance.GetName()) && allows(f.Descriptors, is.GetVnfdId()) &&
		allowsBy(f.Providers, func(p provider) bool { return p.matches(is) })
}

func (p provider) matches(is *nfvv1.Product) bool {
	return p.Name == is.GetProvider() && allowsBy(p.Products, func(p product) bool {
		return p.Name == is.GetName() && allowsBy(p.Versions, func(v version) bool {
			return v.Software == is.GetSoftwareVersion() && allows(v.Descriptors, is.GetVnfdVersion())
		})
	})
}

func allows(list []string, value string) bool { return len(list) == 0 || slices.Contains(list, value) }

func allowsBy[T any](list []T, matches func(T) bool) bool {
	return len(list) == 0 || slices.ContainsFunc(list, matches)
}

// canonical is the same for filters that differ only in the order of their plain lists.
func (f filter) canonical() filter {
	for _, list := range []*[]string{&f.Types, &f.Operations, &f.States, &f.Instances.Descriptors, &f.Instances.IDs, &f.Instances.Names} {
		*list = slices.Compact(slices.Sorted(slices.Values(*list)))
	}
	return f
}

func (f filter) check() error {
	if err := oneOf("filter.notificationTypes", f.Types, occurrenceType, creationType, deletionType); err != nil {
		return err
	}
	// A subscriber may ask for operations of the standard that never occur here.
	if err := oneOf("filter.operationTypes", f.Operations, "INSTANTIATE", "SCALE", "SCALE_TO_LEVEL", "CHANGE_FLAVOUR", "TERMINATE",
		"HEAL", "OPERATE", "CHANGE_EXT_CONN", "MODIFY_INFO", "CREATE_SNAPSHOT", "REVERT_TO_SNAPSHOT", "CHANGE_VNFPKG"); err != nil {
		return err
	}
	if err := oneOf("filter.operationStates", f.States,
		"STARTING", "PROCESSING", "COMPLETED", "FAILED_TEMP", "FAILED", "ROLLING_BACK", "ROLLED_BACK"); err != nil {
		return err
	}
	if slices.ContainsFunc(f.Instances.Providers, provider.incomplete) {
		return fault.Newf(fault.ErrInvalid,
			"in vnfProductsFromProviders, a provider needs vnfProvider, a product vnfProductName, and a version vnfSoftwareVersion")
	}
	return nil
}

func (p provider) incomplete() bool {
	return p.Name == "" || slices.ContainsFunc(p.Products, func(p product) bool {
		return p.Name == "" || slices.ContainsFunc(p.Versions, func(v version) bool { return v.Software == "" })
	})
}

func oneOf(member string, values []string, known ...string) error {
	for _, value := range values {
		if !slices.Contains(known, value) {
			return fault.Newf(fault.ErrInvalid, "%s has %.80q, which is none of %s", member, value, strings.Join(known, ", "))
		}
	}
	return nil
}
