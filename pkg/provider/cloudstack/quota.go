package cloudstack

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// The resources that an account is limited in, as messages name them.
const (
	instances = "machines"
	cpus      = "CPUs"
	memory    = "MiB of memory"
	storage   = "GiB of storage"
)

// quota has amounts of resources. Among those that are left, one that is absent has no limit.
type quota map[string]uint64

// take counts amounts against what the account will have left once the going objects are gone.
func (c *checker) take(ctx context.Context, amounts quota) (err error) {
	if c.left == nil {
		if c.left, err = c.readQuota(ctx); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		left, limited := c.left[name]
		if !limited {
			continue
		}
		if amounts[name] > left {
			return fault.Newf(fault.ErrRefused, "it needs %d %s, and CloudStack's quota leaves %d", amounts[name], name, left)
		}
		c.left[name] -= amounts[name]
	}
	return nil
}

func (c *checker) readQuota(ctx context.Context) (quota, error) {
	command, key, p := "listAccounts", "account", params{}
	if id := c.cloud.settings["project_id"]; id != "" {
		command, key, p = "listProjects", "project", params{"id": id}
	}
	holders, err := list[struct{ VMAvailable, CPUAvailable, MemoryAvailable, PrimaryStorageAvailable string }](ctx, c.cloud.client, command, key, p)
	if hasCode(err, codeUnsupported) || err == nil && len(holders) != 1 { // The user's role hides it.
		return quota{}, nil
	} else if err != nil {
		return nil, err
	}
	freed, err := c.freed(ctx)
	if err != nil {
		return nil, err
	}
	left, h := quota{}, holders[0]
	for name, text := range map[string]string{instances: h.VMAvailable, cpus: h.CPUAvailable, memory: h.MemoryAvailable, storage: h.PrimaryStorageAvailable} {
		// It is "Unlimited", or a number, which is negative if the limit has been lowered.
		if available, err := strconv.ParseInt(text, 10, 64); err == nil {
			left[name] = uint64(max(available+int64(freed[name]), 0))
		}
	}
	return left, nil
}

// freed returns what the going machines and volumes take up.
func (c *checker) freed(ctx context.Context) (quota, error) {
	machines, err := c.cloud.listMachines(ctx, params{})
	if err != nil {
		return nil, err
	}
	freed, gone := quota{}, map[string]bool{}
	for _, m := range machines {
		if gone[m.ID] = c.goes(m.resource); gone[m.ID] {
			freed[instances]++
			freed[cpus] += m.CPUNumber
			freed[memory] += m.Memory
		}
	}
	volumes, err := c.cloud.listVolumes(ctx, params{})
	for _, v := range volumes {
		if c.goes(v.resource) || v.Type == "ROOT" && gone[v.VirtualMachineID] {
			freed[storage] += inUnits(v.Size, gibibyte)
		}
	}
	return freed, err
}
