package uplink

import (
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/durable"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
)

// load returns nil if there is no such file.
func load(file string) (*fleetv1.Credentials, error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	saved := &fleetv1.Credentials{}
	if err = proto.Unmarshal(data, saved); err == nil {
		_, err = keyOf(saved)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: remove it, revoke the agent and enrol it again: %w", file, err)
	}
	return saved, nil
}

func save(file string, credentials *fleetv1.Credentials) error {
	data, err := proto.Marshal(credentials)
	if err != nil {
		return err
	}
	return durable.Update(file, data)
}

func (u *Uplink) current() *fleetv1.Credentials {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.credentials
}

// amend changes the credentials, and saves them. The change holds even if the disk is full.
func (u *Uplink) amend(change func(*fleetv1.Credentials)) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	changed := proto.CloneOf(u.credentials)
	change(changed)
	u.credentials = changed
	return save(u.config.File, changed)
}

func keyOf(saved *fleetv1.Credentials) (any, error) {
	return x509.ParsePKCS8PrivateKey(saved.GetPrivateKey())
}

func certificateRequest(saved *fleetv1.Credentials) ([]byte, error) {
	key, err := keyOf(saved)
	if err != nil {
		return nil, err
	}
	return x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, key)
}
