package embedded

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/tutti-tosca/tutti/pkg/address"
)

// poolsVariable names pools for the embedded agent to serve. A home goes on
// serving them, so that what was deployed with one can be undeployed.
const poolsVariable = "TUTTI_POOLS"

func askedPools() []string {
	pools := strings.FieldsFunc(os.Getenv(poolsVariable), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	return slices.DeleteFunc(pools, func(pool string) bool { return pool == address.OrchestratorPool.Pool })
}
