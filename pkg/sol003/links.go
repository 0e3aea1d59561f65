package sol003

import (
	"fmt"
	"net/url"

	"github.com/tutti-tosca/tutti/pkg/sol013"
)

// Base is the URL of one version of the lifecycle API.
type Base string

// BaseOf returns the base of a major version under an API root.
func BaseOf(root string, major uint32) Base { return Base(fmt.Sprint(root, "/vnflcm/v", major)) }

func baseOf(call sol013.Call) Base { return BaseOf(call.Root, call.Major) }

// Instance returns the URL of a VNF instance.
func (b Base) Instance(id string) string { return b.member("vnf_instances", id) }

// Occurrence returns the URL of an operation occurrence.
func (b Base) Occurrence(id string) string { return b.member("vnf_lcm_op_occs", id) }

// Subscription returns the URL of a subscription.
func (b Base) Subscription(id string) string { return b.member("subscriptions", id) }

func (b Base) member(collection, id string) string {
	return string(b) + "/" + collection + "/" + url.PathEscape(id)
}
