package pki

import (
	"crypto/tls"
	"sync"
	"time"
)

// Renewing issues a certificate in memory, and a new one whenever half its life has passed.
func (a *Authority) Renewing(identity Identity, life time.Duration, hosts ...string) Source {
	var mu sync.Mutex
	var current *tls.Certificate
	return func() (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if current == nil || time.Until(current.Leaf.NotAfter) < life/2 {
			fresh, err := a.Issue(identity, life, hosts...)
			if err != nil {
				return nil, err
			}
			current = fresh
		}
		return current, nil
	}
}
