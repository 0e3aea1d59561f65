// Package azure provisions on Microsoft Azure, in one resource group and one virtual
// network that exist already. It makes no group, as Azure deletes a group only together
// with whatever anybody has put into it meanwhile.
package azure

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// Kind describes Azure accounts.
func Kind() provider.Kind {
	return provider.Kind{
		Name: "azure",
		Settings: []provider.Setting{
			{Name: "subscription", Help: "the subscription's ID", Required: true, Locates: true},
			{Name: "tenant", Help: "the tenant's ID", Required: true},
			{Name: "client_id", Help: "the service principal's application ID", Required: true},
			{Name: "client_secret", Help: "the service principal's secret", Required: true, Secret: true},
			{Name: "resource_group", Help: "the resource group that holds the default network, and all that Tutti makes", Required: true, Locates: true},
			{Name: "network", Help: "the default network, as VIRTUAL_NETWORK/SUBNET", Required: true, Locates: true},
			{Name: "endpoint", Help: "the resource manager's URL, if not that of the public cloud"},
			{Name: "authority", Help: "the sign-in service's URL, if not that of the public cloud"},
			{Name: "ca_certificate", Help: "PEM certificates to trust in place of the system's"},
		},
		Open: open,
	}
}

// account is a provider. It keeps no state: concurrent calls agree by Azure's ETags.
type account struct {
	subscription, group string
	// vnet and subnet name the default network.
	vnet, subnet string

	connection connection

	compute *armcompute.VirtualMachinesClient
	images  *armcompute.VirtualMachineImagesClient
	skus    *armcompute.ResourceSKUsClient
	usage   *armcompute.UsageClient

	vnets     collection[armnetwork.VirtualNetwork]
	nics      collection[armnetwork.Interface]
	firewalls collection[armnetwork.SecurityGroup]
	addresses collection[armnetwork.PublicIPAddress]
	balancers collection[armnetwork.LoadBalancer]
	machines  collection[armcompute.VirtualMachine]
	disks     collection[armcompute.Disk]
}

func open(settings provider.Settings) (provider.Provider, error) {
	a := &account{subscription: settings["subscription"], group: settings["resource_group"]}
	a.vnet, a.subnet, _ = strings.Cut(settings["network"], "/")
	if a.vnet == "" || a.subnet == "" || strings.Contains(a.subnet, "/") {
		return nil, fault.Newf(fault.ErrInvalid, "network is %q, and must be VIRTUAL_NETWORK/SUBNET", settings["network"])
	}
	options, err := clientOptions(settings)
	if err != nil {
		return nil, err
	}
	credential, err := signIn(settings, options)
	if err != nil {
		return nil, err
	}
	return a, a.connect(credential, &arm.ClientOptions{ClientOptions: options, DisableRPRegistration: true})
}

func signIn(settings provider.Settings, options azcore.ClientOptions) (azcore.TokenCredential, error) {
	// The SDK reads these by itself, and this value makes it ask the metadata address.
	for _, name := range []string{"AZURE_REGIONAL_AUTHORITY_NAME", "MSAL_FORCE_REGION"} {
		if strings.EqualFold(os.Getenv(name), "TryAutoDetect") {
			return nil, fault.Newf(fault.ErrInvalid, "%s asks for the instance metadata service, which Tutti does not use: unset it", name)
		}
	}
	credential, err := azidentity.NewClientSecretCredential(settings["tenant"], settings["client_id"], settings["client_secret"],
		&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: settings["authority"] != ""})
	if err != nil {
		return nil, fault.Newf(fault.ErrInvalid, "the Azure account's credentials: %w", err)
	}
	return credential, nil
}

func clientOptions(settings provider.Settings) (azcore.ClientOptions, error) {
	options := azcore.ClientOptions{
		Cloud: cloud.AzurePublic,
		// The SDK gives up at once if a Retry-After is longer than MaxRetryDelay.
		Retry: policy.RetryOptions{MaxRetries: 5, MaxRetryDelay: 15 * time.Minute, TryTimeout: 2 * time.Minute},
	}
	if endpoint, authority := settings["endpoint"], settings["authority"]; endpoint != "" || authority != "" {
		for _, name := range []string{"endpoint", "authority"} {
			if u, err := url.Parse(settings[name]); err != nil || u.Scheme != "https" || u.Host == "" {
				return options, fault.Newf(fault.ErrInvalid, "%s must be an https URL: another cloud than the public one needs both endpoint and authority", name)
			}
		}
		options.Cloud = cloud.Configuration{
			ActiveDirectoryAuthorityHost: authority,
			Services:                     map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: {Endpoint: endpoint, Audience: endpoint}},
		}
	}
	if certificates := settings["ca_certificate"]; certificates != "" {
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM([]byte(strings.TrimPrefix(certificates, "\ufeff"))) {
			return options, fault.Newf(fault.ErrInvalid, "ca_certificate holds no PEM certificate")
		}
		options.Transport = &http.Client{Transport: &http.Transport{
			Proxy:           http.ProxyFromEnvironment,
			IdleConnTimeout: 30 * time.Second,
			TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		}}
	}
	return options, nil
}

// networkID is the ID of one of the group's network resources.
func (a *account) networkID(parts ...string) string {
	return "/subscriptions/" + a.subscription + "/resourceGroups/" + a.group + "/providers/Microsoft.Network/" + strings.Join(parts, "/")
}
