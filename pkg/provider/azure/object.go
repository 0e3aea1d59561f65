package azure

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

const (
	ownerTag = "tutti-owner"
	uidTag   = "tutti-uid"
	kindTag  = "tutti-kind"
	// maxTagLength is Azure's limit for a tag's value.
	maxTagLength = 256
)

// object is something that Tutti makes for an owner. Its name follows from them alone.
type object struct {
	kind, name string
	owner      provider.Owner
}

func objectOf(kind string, owner provider.Owner) object {
	legible := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(owner.Node))
	return object{kind: kind, owner: owner, name: fmt.Sprintf("tutti-%s-%.20s-%s", kind, legible, digest(owner.UID, owner.Node))}
}

func (o object) mark() string { return digest(o.owner.UID, o.owner.Node) }

func (o object) owns(tags map[string]*string) bool { return value(tags[ownerTag]) == o.mark() }

func (o object) tags() map[string]*string {
	tags := map[string]*string{}
	for name, text := range map[string]string{
		ownerTag: o.mark(), uidTag: o.owner.UID, kindTag: o.kind,
		"tutti-node": o.owner.Node, "tutti-project": o.owner.Project, "tutti-deployment": o.owner.Deployment,
	} {
		tags[name] = new(fmt.Sprintf("%.*s", maxTagLength, text))
	}
	return tags
}

func (o object) taken() error {
	return fault.Newf(fault.ErrExists, "Azure already has a %s, which lacks this deployment's tags: restore them, or remove it", o.name)
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// sameID compares as Azure does, which returns IDs in any case.
func sameID(a *string, b string) bool { return strings.EqualFold(value(a), b) }

// parent is the ID of the resource that a subnet or an IP configuration is part of.
func parent(id string) string { return path.Dir(path.Dir(id)) }

func (o object) missing() error {
	return fault.Newf(fault.ErrNotFound, "Azure has no %s of the node %s", o.kind, o.owner.Node)
}
