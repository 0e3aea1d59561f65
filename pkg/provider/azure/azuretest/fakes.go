package azuretest

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	azfake "github.com/Azure/azure-sdk-for-go/sdk/azcore/fake"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	computefake "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9/fake"
	networkfake "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8/fake"
)

// pageSize is small, so that a client that reads one page misses something.
const pageSize = 2

// call is one request on its way through the SDK's fakes.
type call struct {
	request *http.Request
	// name is the SDK's, such as DisksClient.Get.
	name    string
	refused *refusal
}

// dispatch gives a request to the SDK's fake for its type. Each request has new fakes, as
// they keep pollers and pagers by path, and so would mix up concurrent clients.
func (c *Cloud) dispatch(k *call) *http.Response {
	_, rest, _ := strings.Cut(k.request.URL.Path, "/providers/")
	parts := strings.Split(rest+"/", "/")
	kind := parts[1]
	if slices.Contains(parts, "vmimage") {
		kind = "vmimage"
	}
	client, fake := c.fakeFor(k, kind)
	k.name = client + "Client." + methodOf(k.request.Method, parts)
	if fake == nil {
		k.refused = invalid("InvalidResourceType", "The resource type of %s could not be found.", rest)
		return nil
	}
	answer, err := fake.Do(k.request.WithContext(context.WithValue(context.Background(), runtime.CtxAPINameKey{}, k.name)))
	if err != nil && k.refused == nil {
		k.refused = invalid("InvalidRequestFormat", "%v", err)
	}
	return answer
}

// methodOf names the SDK's method for the parts of a path: namespace, type, name, action.
func methodOf(verb string, parts []string) string {
	switch last := parts[len(parts)-2]; {
	case len(parts) == 3, last == "usages":
		return "NewListPager"
	case last == "versions":
		return "List"
	case len(parts) == 5:
		return map[string]string{"instanceView": "InstanceView", "start": "BeginStart", "deallocate": "BeginDeallocate"}[last]
	}
	return map[string]string{http.MethodGet: "Get", http.MethodPut: "BeginCreateOrUpdate", http.MethodDelete: "BeginDelete"}[verb]
}

func (c *Cloud) fakeFor(k *call, kind string) (client string, fake policy.Transporter) {
	switch kind {
	case "virtualNetworks":
		var s networkfake.VirtualNetworksServer
		serve(k, &c.vnets, &s.Get, &s.BeginCreateOrUpdate, &s.BeginDelete)
		serveList(k, &c.vnets, &s.NewListPager)
		return "VirtualNetworks", networkfake.NewVirtualNetworksServerTransport(&s)
	case "networkInterfaces":
		var s networkfake.InterfacesServer
		serve(k, &c.nics, &s.Get, &s.BeginCreateOrUpdate, &s.BeginDelete)
		serveList(k, &c.nics, &s.NewListPager)
		return "Interfaces", networkfake.NewInterfacesServerTransport(&s)
	case "networkSecurityGroups":
		var s networkfake.SecurityGroupsServer
		serve(k, &c.firewalls, &s.Get, &s.BeginCreateOrUpdate, &s.BeginDelete)
		serveList(k, &c.firewalls, &s.NewListPager)
		return "SecurityGroups", networkfake.NewSecurityGroupsServerTransport(&s)
	case "publicIPAddresses":
		var s networkfake.PublicIPAddressesServer
		serve(k, &c.addresses, &s.Get, &s.BeginCreateOrUpdate, &s.BeginDelete)
		return "PublicIPAddresses", networkfake.NewPublicIPAddressesServerTransport(&s)
	case "loadBalancers":
		var s networkfake.LoadBalancersServer
		serve(k, &c.balancers, &s.Get, &s.BeginCreateOrUpdate, &s.BeginDelete)
		return "LoadBalancers", networkfake.NewLoadBalancersServerTransport(&s)
	case "disks":
		var s computefake.DisksServer
		serve(k, &c.disks, &s.Get, &s.BeginCreateOrUpdate, &s.BeginDelete)
		return "Disks", computefake.NewDisksServerTransport(&s)
	case "virtualMachines":
		var s computefake.VirtualMachinesServer
		serve(k, &c.machines, &s.Get, &s.BeginCreateOrUpdate, &s.BeginDelete)
		serveList(k, &c.machines, &s.NewListPager)
		serveGet(k, &s.InstanceView, c.instanceView)
		serveAction(k, &s.BeginStart, func(name string) *refusal { return c.setRunning(name, true) })
		serveAction(k, &s.BeginDeallocate, func(name string) *refusal { return c.setRunning(name, false) })
		return "VirtualMachines", computefake.NewVirtualMachinesServerTransport(&s)
	case "snapshots":
		var s computefake.SnapshotsServer
		serveGet(k, &s.Get, c.snapshots.get)
		return "Snapshots", computefake.NewSnapshotsServerTransport(&s)
	case "vmimage":
		return "VirtualMachineImages", computefake.NewVirtualMachineImagesServerTransport(marketplace(k))
	case "skus":
		return "ResourceSKUs", computefake.NewResourceSKUsServerTransport(&computefake.ResourceSKUsServer{
			NewListPager: func(*armcompute.ResourceSKUsClientListOptions) azfake.PagerResponder[armcompute.ResourceSKUsClientListResponse] {
				return page[armcompute.ResourceSKUsClientListResponse](k, skus(), len(sizes())-1)
			},
		})
	case "locations":
		return "Usage", computefake.NewUsageServerTransport(&computefake.UsageServer{
			NewListPager: func(string, *armcompute.UsageClientListOptions) azfake.PagerResponder[armcompute.UsageClientListResponse] {
				return page[armcompute.UsageClientListResponse](k, c.usages(), len(sizes())+1)
			},
		})
	}
	return "", nil
}

func marketplace(k *call) *computefake.VirtualMachineImagesServer {
	return &computefake.VirtualMachineImagesServer{
		Get: func(_ context.Context, _, publisher, offer, sku, version string, _ *armcompute.VirtualMachineImagesClientGetOptions,
		) (responder azfake.Responder[armcompute.VirtualMachineImagesClientGetResponse], _ azfake.ErrorResponder) {
			found, refused := image(publisher, offer, sku, version)
			responder.SetResponse(http.StatusOK, armcompute.VirtualMachineImagesClientGetResponse{VirtualMachineImage: value(found)}, nil)
			return responder, k.fail(refused)
		},
		List: func(_ context.Context, _, publisher, offer, sku string, _ *armcompute.VirtualMachineImagesClientListOptions,
		) (responder azfake.Responder[armcompute.VirtualMachineImagesClientListResponse], _ azfake.ErrorResponder) {
			_, refused := image(publisher, offer, sku, imageVersion)
			versions := []*armcompute.VirtualMachineImageResource{{Name: new(imageVersion)}}
			responder.SetResponse(http.StatusOK, armcompute.VirtualMachineImagesClientListResponse{VirtualMachineImageResourceArray: versions}, nil)
			return responder, k.fail(refused)
		},
	}
}

// fail notes a refusal, as the fakes can carry only its code.
func (k *call) fail(refused *refusal) (responder azfake.ErrorResponder) {
	if k.refused = refused; refused != nil {
		responder.SetResponseError(refused.status, refused.Code)
	}
	return responder
}

// serve has a fake read, write and delete in a table.
func serve[T, GetOptions, Got, PutOptions, Put, DeleteOptions, Deleted any](
	k *call, t *table[T],
	get *func(context.Context, string, string, *GetOptions) (azfake.Responder[Got], azfake.ErrorResponder),
	put *func(context.Context, string, string, T, *PutOptions) (azfake.PollerResponder[Put], azfake.ErrorResponder),
	remove *func(context.Context, string, string, *DeleteOptions) (azfake.PollerResponder[Deleted], azfake.ErrorResponder),
) {
	serveGet(k, get, t.get)
	serveAction(k, remove, func(name string) *refusal { return t.remove(name, k.request.Header) })
	*put = func(_ context.Context, _, name string, item T, _ *PutOptions) (responder azfake.PollerResponder[Put], _ azfake.ErrorResponder) {
		refused := t.put(name, &item, k.request.Header)
		var result Put
		recast(item, &result)
		recast(inState("Updating"), &result)
		responder.SetTerminalResponse(http.StatusOK, result, nil)
		return responder, k.fail(refused)
	}
}

func serveGet[T, Options, Got any](
	k *call, method *func(context.Context, string, string, *Options) (azfake.Responder[Got], azfake.ErrorResponder), get func(string) (*T, *refusal),
) {
	*method = func(_ context.Context, _, name string, _ *Options) (responder azfake.Responder[Got], _ azfake.ErrorResponder) {
		item, refused := get(name)
		var result Got
		recast(item, &result)
		responder.SetResponse(http.StatusOK, result, nil)
		return responder, k.fail(refused)
	}
}

func serveAction[Options, Done any](
	k *call, method *func(context.Context, string, string, *Options) (azfake.PollerResponder[Done], azfake.ErrorResponder), act func(string) *refusal,
) {
	*method = func(_ context.Context, _, name string, _ *Options) (responder azfake.PollerResponder[Done], _ azfake.ErrorResponder) {
		responder.SetTerminalResponse(http.StatusAccepted, *new(Done), nil)
		return responder, k.fail(act(name))
	}
}

func serveList[T, Options, Page any](k *call, t *table[T], method *func(string, *Options) azfake.PagerResponder[Page]) {
	*method = func(string, *Options) azfake.PagerResponder[Page] { return page[Page](k, t.items, pageSize) }
}

// page goes on after a name and not an index, so that a deletion between pages hides nothing.
func page[Page, T any](k *call, items map[string]T, size int) (responder azfake.PagerResponder[Page]) {
	next := *k.request.URL
	query := next.Query()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(items)), func(name string) bool { return name <= query.Get("$skiptoken") })
	body, values := map[string]any{}, []T{}
	if len(names) > size {
		names = names[:size]
		query.Set("$skiptoken", names[size-1])
		next.Scheme, next.Host, next.RawQuery = "https", k.request.Host, query.Encode()
		body["nextLink"] = next.String()
	}
	for _, name := range names {
		values = append(values, items[name])
	}
	body["value"] = values
	var result Page
	recast(body, &result)
	responder.AddPage(http.StatusOK, result, nil)
	return responder
}
