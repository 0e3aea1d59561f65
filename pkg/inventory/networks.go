package inventory

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"net/netip"
	"slices"

	"google.golang.org/protobuf/proto"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Network is one that a provider's account has. It is never stored and nobody holds
// it: it is a resource only in the snapshot that a template is completed against.
type Network struct {
	Account string
	provider.Network
}

// serial is the same each time that a network is listed, and far above those that are counted out.
func (n Network) serial() uint64 {
	sum := sha256.Sum256([]byte(n.Account + "/" + n.ID))
	return 1<<48 | binary.BigEndian.Uint64(sum[:])>>16
}

// NetworksIn returns the providers' networks that a model has bound.
func NetworksIn(model *modelv1.Model) (networks []Network) {
	for _, node := range model.GetNodes() {
		if account := node.GetOrigin().GetAccount(); account != "" {
			has := node.GetProperties()
			n := provider.Network{ID: has["network_id"].GetText(), Name: has["network_name"].GetText(), Default: value.Equal(has["is_default"], value.Bool(true))}
			// What the cloud did not tell stays unset.
			n.CIDR, _ = netip.ParsePrefix(has["cidr"].GetText())
			n.Gateway, _ = netip.ParseAddr(has["gateway_ip"].GetText())
			networks = append(networks, Network{account, n})
		}
	}
	return networks
}

// WithNetworks returns a snapshot that also has some networks. Of two descriptions of
// one, the first counts. Blank has one node, whose type and defaults they take.
func WithNetworks(snapshot *inventoryv1.Inventory, blank Source, networks []Network) (*inventoryv1.Inventory, error) {
	d := newDescriber(blank)
	pattern, err := d.describe(blank.Model.GetNodes()[0], "", true)
	if err != nil {
		return nil, err
	}
	maps.Copy(d.types, snapshot.GetTypes())
	with := &inventoryv1.Inventory{
		Resources: slices.Clone(snapshot.GetResources()), Types: d.types,
		Holders: snapshot.GetHolders(), Hosts: snapshot.GetHosts(), Serial: snapshot.GetSerial(), Version: snapshot.GetVersion(),
	}
	seen := map[uint64]bool{}
	for _, n := range networks {
		if !seen[n.serial()] {
			seen[n.serial()], with.Resources = true, append(with.Resources, n.resource(pattern))
		}
	}
	slices.SortFunc(with.Resources, func(a, b *inventoryv1.Resource) int {
		return cmp.Or(cmp.Compare(nameOf(a), nameOf(b)), cmp.Compare(serialOf(a), serialOf(b)))
	})
	return with, nil
}

func (n Network) resource(pattern *inventoryv1.Resource) *inventoryv1.Resource {
	r, name := proto.CloneOf(pattern), n.Account+"/"+cmp.Or(n.Name, n.ID)
	r.Node.Template, r.Node.Origin = name, &modelv1.Origin{Resource: name, Account: n.Account}
	r.Node.Attributes = map[string]*modelv1.Value{"tosca_id": value.Text(n.ID), "tosca_name": value.Text(name)}
	has := r.GetNode().GetProperties()
	has["provider"], has["network_id"], has["is_default"] = value.Text(n.Account), value.Text(n.ID), value.Bool(n.Default)
	if n.Name != "" {
		has["network_name"] = value.Text(n.Name)
	}
	if n.CIDR.IsValid() {
		has["cidr"] = value.Text(n.CIDR.String())
	}
	if n.CIDR.Addr().Is6() {
		has["ip_version"] = value.Int(6)
	}
	if n.Gateway.IsValid() {
		has["gateway_ip"] = value.Text(n.Gateway.String())
	}
	number(r, n.serial())
	return r
}
