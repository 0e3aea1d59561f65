package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
)

// connect makes the SDK's clients. Its factories would link every client that it has.
func (a *account) connect(credential azcore.TokenCredential, options *arm.ClientOptions) error {
	a.connection = connection{subscription: a.subscription, credential: credential, options: options}
	c := &a.connection
	var (
		vnets     = client(c, armnetwork.NewVirtualNetworksClient)
		nics      = client(c, armnetwork.NewInterfacesClient)
		firewalls = client(c, armnetwork.NewSecurityGroupsClient)
		addresses = client(c, armnetwork.NewPublicIPAddressesClient)
		balancers = client(c, armnetwork.NewLoadBalancersClient)
		disks     = client(c, armcompute.NewDisksClient)
	)
	a.compute = client(c, armcompute.NewVirtualMachinesClient)
	a.images = client(c, armcompute.NewVirtualMachineImagesClient)
	a.skus = client(c, armcompute.NewResourceSKUsClient)
	a.usage = client(c, armcompute.NewUsageClient)

	a.vnets = collect(a.group, vnets.Get, vnets.BeginCreateOrUpdate, vnets.BeginDelete)
	a.nics = collect(a.group, nics.Get, nics.BeginCreateOrUpdate, nics.BeginDelete)
	a.firewalls = collect(a.group, firewalls.Get, firewalls.BeginCreateOrUpdate, firewalls.BeginDelete)
	a.addresses = collect(a.group, addresses.Get, addresses.BeginCreateOrUpdate, addresses.BeginDelete)
	a.balancers = collect(a.group, balancers.Get, balancers.BeginCreateOrUpdate, balancers.BeginDelete)
	a.machines = collect(a.group, a.compute.Get, a.compute.BeginCreateOrUpdate, a.compute.BeginDelete)
	a.disks = collect(a.group, disks.Get, disks.BeginCreateOrUpdate, disks.BeginDelete)

	a.vnets.list = func(ctx context.Context) ([]*armnetwork.VirtualNetwork, error) {
		return all[armnetwork.VirtualNetwork](ctx, vnets.NewListPager(a.group, nil))
	}
	a.nics.list = func(ctx context.Context) ([]*armnetwork.Interface, error) {
		return all[armnetwork.Interface](ctx, nics.NewListPager(a.group, nil))
	}
	a.firewalls.list = func(ctx context.Context) ([]*armnetwork.SecurityGroup, error) {
		return all[armnetwork.SecurityGroup](ctx, firewalls.NewListPager(a.group, nil))
	}
	a.machines.list = func(ctx context.Context) ([]*armcompute.VirtualMachine, error) {
		return all[armcompute.VirtualMachine](ctx, a.compute.NewListPager(a.group, nil))
	}
	return c.err
}

type connection struct {
	subscription string
	credential   azcore.TokenCredential
	options      *arm.ClientOptions
	err          error
}

func client[C any](c *connection, create func(string, azcore.TokenCredential, *arm.ClientOptions) (*C, error)) *C {
	made, err := create(c.subscription, c.credential, c.options)
	c.err = cmp.Or(c.err, err)
	return made
}

// collect gives one client's calls the shape that all collections share.
func collect[T, GetOptions, Got, PutOptions, Put, DeleteOptions, Deleted any](
	group string,
	get func(context.Context, string, string, *GetOptions) (Got, error),
	put func(context.Context, string, string, T, *PutOptions) (*runtime.Poller[Put], error),
	remove func(context.Context, string, string, *DeleteOptions) (*runtime.Poller[Deleted], error),
) collection[T] {
	return collection[T]{
		get: func(ctx context.Context, name string) (any, error) {
			got, err := get(ctx, group, name, nil)
			return got, explain(err)
		},
		put: func(ctx context.Context, name string, value *T, condition http.Header) error {
			poller, err := put(policy.WithHTTPHeader(ctx, condition), group, name, *value, nil)
			return await(ctx, poller, err)
		},
		remove: func(ctx context.Context, name string, condition http.Header) error {
			poller, err := remove(policy.WithHTTPHeader(ctx, condition), group, name, nil)
			return await(ctx, poller, err)
		},
	}
}

// await waits for an operation, unless it failed to begin.
func await[R any](ctx context.Context, poller *runtime.Poller[R], err error) error {
	if err == nil {
		_, err = poller.PollUntilDone(ctx, &runtime.PollUntilDoneOptions{Frequency: 3 * time.Second})
	}
	return explain(err)
}

// all gathers the items of every page.
func all[T, Page any](ctx context.Context, pager *runtime.Pager[Page]) ([]*T, error) {
	var items []*T
	for pager.More() {
		page, err := pager.NextPage(ctx)
		if err != nil {
			return nil, explain(err)
		}
		var list struct{ Value []*T }
		if err := recast(page, &list); err != nil {
			return nil, err
		}
		items = append(items, list.Value...)
	}
	return items, nil
}

// recast reads one of the SDK's values as other types. Their JSON is all that they have in common.
func recast(from any, targets ...any) error {
	data, err := json.Marshal(from)
	for _, target := range targets {
		if err == nil {
			err = json.Unmarshal(data, target)
		}
	}
	return err
}

// value is what one of the SDK's optional fields holds, or zero.
func value[T any](field *T) (v T) {
	if field != nil {
		v = *field
	}
	return v
}
