package install

import (
	"cmp"
	_ "embed"

	"github.com/tutti-tosca/tutti/pkg/remote"
)

// LoginUser is the account that [LoginData] makes.
const LoginUser = "tutti"

//go:embed login.sh
var loginScript string

// LoginData returns user data after which a machine shows one private key as its host
// key, and admits the holder of the other as [LoginUser], who has sudo.
func LoginData(userKey, hostKey string) (string, error) {
	userPublic, userErr := remote.PublicKey(userKey)
	hostPublic, hostErr := remote.PublicKey(hostKey)
	return withVariables(loginScript, [][2]string{
		{"user", LoginUser}, {"user_key", userPublic}, {"host_key", hostKey}, {"host_public_key", hostPublic},
	}), cmp.Or(userErr, hostErr)
}
