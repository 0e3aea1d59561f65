package console

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
)

// Local admits only the browser that has its URL. Loopback is no guard by itself:
// other users of the machine reach it, and so do the pages of any site.
type Local struct{ host, key string }

// NewLocal draws the key of a console that listens at a loopback address, and whose connection needs no token.
func NewLocal(at net.Addr) *Local { return &Local{host: at.String(), key: rand.Text()} }

// URL holds the key.
func (l *Local) URL() string { return "http://" + l.host + keyed + l.key + "/" }

func (l *Local) admit(v *visit) error {
	// A site can make its own name resolve to loopback.
	if v.Host != l.host || subtle.ConstantTimeCompare([]byte(v.PathValue("key")), []byte(l.key)) != 1 {
		return errStranger
	}
	v.Key = l.key
	return nil
}

func (*Local) refuse(w http.ResponseWriter, v *visit, err error) {
	advice := `Open the whole URL that "tutti ui" has printed. It is new at each start.`
	if v.Key != "" {
		advice = `Start "tutti ui" again, with a token that the server accepts.`
	}
	render(w, http.StatusForbidden, frame{Visit: v, Page: "problem", Content: problem{"Not allowed", err.Error(), advice}})
}

func (*Local) routes(*console) {}
