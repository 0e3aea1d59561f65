package cloudstacktest

import (
	"maps"
	"slices"
	"strconv"
)

// available returns what the account has left, by type of resource. The limits are CloudStack's defaults.
func (c *Cloud) available() map[string]int {
	left := map[string]int{"user_vm": c.quota, "cpu": 40, "memory": 40960, "primary_storage": 200}
	for _, m := range c.all(kindMachine) {
		if m.text("state") != "Destroyed" {
			left["user_vm"]--
			left["cpu"] -= m.number("cpunumber")
			left["memory"] -= m.number("memory")
		}
	}
	for _, v := range c.all(kindVolume) {
		left["primary_storage"] -= v.number("size") / gibibyte
	}
	return left
}

func (c *Cloud) exceeds(wanted map[string]int) fields {
	left := c.available()
	for _, resource := range slices.Sorted(maps.Keys(wanted)) {
		if wanted[resource] > left[resource] {
			return failure(535, "Maximum number of resources of type '%s' for account name=tutti in domain id=1 has been exceeded.", resource)
		}
	}
	return nil
}

func (c *Cloud) listAccounts(r request) fields {
	account, left := fields{"name": "tutti"}, c.available()
	for field, resource := range map[string]string{"vm": "user_vm", "cpu": "cpu", "memory": "memory", "primarystorage": "primary_storage"} {
		account[field+"available"] = strconv.Itoa(left[resource])
	}
	return page("account", []fields{account}, r)
}
