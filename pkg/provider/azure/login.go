package azure

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	"golang.org/x/crypto/ssh"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

const (
	// maxUserData is Azure's limit for custom data.
	maxUserData = 65535
	loginName   = "azureuser"
)

// unusableKey is a public key whose private half has been thrown away. The API promises to take only RSA.
var unusableKey = sync.OnceValues(func() (string, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return "", err
	}
	public, err := ssh.NewPublicKey(&key.PublicKey)
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public))), nil
})

// osProfile has the user data, and the login that Azure insists on.
func osProfile(name, userData string) (*armcompute.OSProfile, error) {
	if len(userData) > maxUserData {
		return nil, fault.Newf(fault.ErrInvalid, "the user data has %d bytes, and Azure takes %d", len(userData), maxUserData)
	}
	key, err := unusableKey()
	profile := &armcompute.OSProfile{
		ComputerName:  &name,
		AdminUsername: new(loginName),
		LinuxConfiguration: &armcompute.LinuxConfiguration{
			DisablePasswordAuthentication: new(true),
			SSH: &armcompute.SSHConfiguration{
				PublicKeys: []*armcompute.SSHPublicKey{{Path: new("/home/" + loginName + "/.ssh/authorized_keys"), KeyData: &key}},
			},
		},
	}
	if userData != "" {
		profile.CustomData = new(base64.StdEncoding.EncodeToString([]byte(userData)))
	}
	return profile, err
}
