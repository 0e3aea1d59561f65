package vnfm

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

// Connection returns the id of the VIM connection that an instance's resources are
// on: the one that names its account, or else the first. It is empty if there is none.
func Connection(instance *nfvv1.Instance) string {
	ids := slices.Sorted(maps.Keys(instance.GetVimConnections()))
	for _, id := range ids {
		if read(instance.GetVimConnections()[id]).text("vimId") == instance.GetAccount() {
			return id
		}
	}
	return cmp.Or(ids...)
}

// patchConnections merges a body's vimConnectionInfo into an instance's: an array in version 1, and a map since.
func patchConnections(instance *nfvv1.Instance, b body, api uint32) {
	if api == 1 {
		for _, item := range b.each("vimConnectionInfo") {
			patchConnection(instance, item.needed("id"), item)
		}
		return
	}
	all := b.within("vimConnectionInfo")
	for _, id := range all.names() {
		if all.has(id) {
			patchConnection(instance, id, all.within(id))
		} else {
			delete(instance.GetVimConnections(), id)
		}
	}
}

func patchConnection(instance *nfvv1.Instance, id string, patch body) {
	merged := patch
	merged.source = Patched(instance.GetVimConnections()[id], patch.source)
	merged.needed("vimType")
	merged.text("vimId")
	for _, name := range []string{"interfaceInfo", "accessInfo", "extra"} {
		merged.object(name)
	}
	if instance.VimConnections == nil {
		instance.VimConnections = map[string]*structpb.Struct{}
	}
	instance.VimConnections[id] = merged.source
}

func vimIDs(instance *nfvv1.Instance) []string {
	var ids []string
	for _, connection := range instance.GetVimConnections() {
		if id := read(connection).text("vimId"); id != "" {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// adopt gives an instance what the NFV orchestrator has decided, which overrides the request.
// Links are connected only by the operations that can have them in their own body.
func adopt(instance *nfvv1.Instance, grant Grant, operation nfvv1.Operation) error {
	list := func(links []*structpb.Struct) *structpb.Value {
		values := make([]*structpb.Value, len(links))
		for i, link := range links {
			values[i] = structpb.NewStructValue(link)
		}
		return structpb.NewListValue(&structpb.ListValue{Values: values})
	}
	b := read(&structpb.Struct{Fields: map[string]*structpb.Value{
		"extVirtualLinks": list(grant.ExternalLinks), "extManagedVirtualLinks": list(grant.ManagedLinks),
	}})
	b.path = "the grant's "
	for id, connection := range grant.VimConnections {
		patchConnection(instance, id, body{connection, b.path + "VIM connection " + id + ": ", b.problems})
	}
	if operation == nfvv1.Operation_OPERATION_INSTANTIATE || operation == nfvv1.Operation_OPERATION_CHANGE_FLAVOUR {
		connect(instance, b)
	}
	return b.err()
}
