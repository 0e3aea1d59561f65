package cloudstack

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/provider"
)

// These tags hold the mark of an object's owner, and its deployment's UID. The others are for people.
const ownerTag, uidTag = "tutti-owner", "tutti-uid"

type tag struct{ Key, Value, ResourceID string }

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:10])
}

// mark stands for an owner in names and tags, which allow less than a node's name does.
func mark(owner provider.Owner) string { return digest(owner.UID, owner.Node) }

// objectName is a valid host name, with room for a suffix.
func objectName(owner provider.Owner) string {
	words := strings.FieldsFunc(strings.ToLower(owner.Node), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	return fmt.Sprintf("tutti-%.24s-%s", strings.Join(words, "-"), mark(owner))
}

func (r resource) tag(key string) string {
	if t := first(r.Tags, func(t tag) bool { return t.Key == key }); t != nil {
		return t.Value
	}
	return ""
}

// taggedAs is a list's filter for what an owner has.
func taggedAs(owner provider.Owner) params {
	return params{"tags[0].key": ownerTag, "tags[0].value": mark(owner)}
}

// own gives an object its owner's tags, unless it has them.
func (a *account) own(ctx context.Context, resourceType string, r resource, owner provider.Owner) error {
	if r.tag(ownerTag) != "" {
		return nil
	}
	return a.createTags(ctx, resourceType, r.ID, ownerTag, ownerTags(owner))
}

func ownerTags(owner provider.Owner) map[string]string {
	tags := map[string]string{ownerTag: mark(owner)}
	for key, text := range map[string]string{
		uidTag: owner.UID, "tutti-node": owner.Node, "tutti-project": owner.Project, "tutti-deployment": owner.Deployment,
	} {
		// CloudStack's column holds 255 characters of up to three bytes.
		text = strings.Map(func(r rune) rune { return min(r, '\uFFFD') }, text)
		if strings.TrimSpace(text) != "" {
			tags[key] = fmt.Sprintf("%.255s", text)
		}
	}
	return tags
}

func tagParams(resourceType, id string, tags map[string]string) params {
	p := params{"resourcetype": resourceType, "resourceids": id}
	for i, key := range slices.Sorted(maps.Keys(tags)) {
		p[fmt.Sprintf("tags[%d].key", i)], p[fmt.Sprintf("tags[%d].value", i)] = key, tags[key]
	}
	return p
}

func (a *account) listTags(ctx context.Context, p params) ([]tag, error) {
	return list[tag](ctx, a.client, "listTags", "tag", a.scoped(p))
}

// createTags adds tags, all or none. CloudStack refuses a key twice, which is no fault
// if a job from before a crash has just added the one called key.
func (a *account) createTags(ctx context.Context, resourceType, id, key string, tags map[string]string) error {
	err := a.run(ctx, "createTags", tagParams(resourceType, id, tags), nil)
	if refusal(err) != nil {
		if there, _ := a.listTags(ctx, params{"resourceid": id, "key": key, "value": tags[key]}); len(there) > 0 {
			return nil
		}
	}
	return err
}

// deleteTags is the converse of createTags.
func (a *account) deleteTags(ctx context.Context, resourceType, id, key string, tags map[string]string) error {
	err := a.run(ctx, "deleteTags", tagParams(resourceType, id, tags), nil)
	if refusal(err) != nil {
		if there, again := a.listTags(ctx, params{"resourceid": id, "key": key}); again == nil && len(there) == 0 {
			return nil
		}
	}
	return err
}

// A note announces an object that has no name. It is a tag on the object's parent,
// there from before the object is asked for until it has its own tags, and its value
// tells the object from all others.
type note struct{ parentType, key string }

func noteOf(kind, parentType string, owner provider.Owner) note {
	return note{parentType: parentType, key: "tutti-making-" + kind + "-" + mark(owner)}
}

func (a *account) readNote(ctx context.Context, n note) (*tag, error) {
	tags, err := a.listTags(ctx, params{"resourcetype": n.parentType, "key": n.key})
	return first(tags, func(t tag) bool { return t.Key == n.key }), err
}

func (a *account) writeNote(ctx context.Context, n note, parentID, value string) error {
	return a.createTags(ctx, n.parentType, parentID, n.key, map[string]string{n.key: value})
}

func (a *account) dropNote(ctx context.Context, n note, parentID, value string) error {
	return a.deleteTags(ctx, n.parentType, parentID, n.key, map[string]string{n.key: value})
}
