package cloudstack

import (
	"context"
	"encoding/json"
	"maps"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

const listTries = 10

// list returns all of a list, whose items are under key. Pages go by position, so an object
// that is deleted meanwhile hides another. A list whose length has changed is read again.
func list[T any](ctx context.Context, c *client, command, key string, p params) ([]T, error) {
	for range listTries {
		if all, steady, err := readPages[T](ctx, c, command, key, p); steady || err != nil {
			return all, err
		}
		clear(c.answers)
	}
	return nil, fault.Newf(fault.ErrUnavailable, "the answer to CloudStack's %s keeps changing from one page to the next", command)
}

// readPages lets the first page, which asks for no size, set that of the others: the
// server refuses one larger than its own limit.
func readPages[T any](ctx context.Context, c *client, command, key string, filter params) (all []T, steady bool, err error) {
	total, p := 0, params{}
	maps.Copy(p, filter)
	for page := 1; ; page++ {
		var answer map[string]json.RawMessage
		if err := c.call(ctx, command, p, &answer); err != nil {
			return nil, false, err
		}
		var items []T
		if answer[key] != nil {
			if err := decode(command, answer[key], &items); err != nil {
				return nil, false, err
			}
		}
		// An empty page has no count.
		count, _ := strconv.Atoi(string(answer["count"]))
		if page == 1 {
			total, p["pagesize"] = count, strconv.Itoa(len(items))
		}
		if all = append(all, items...); count != total || len(items) == 0 || len(all) >= total {
			return all, count == total, nil
		}
		p["page"] = strconv.Itoa(page + 1)
	}
}
