package conductor

import (
	"context"
	"time"

	"github.com/tutti-tosca/tutti/pkg/cloud"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// checkTime bounds the questions to clouds about one change. A catalog of sizes alone can take a minute.
const checkTime = 5 * time.Minute

// checkClouds reports what a change could not make again of what it tears down.
func (c *changer) checkClouds(ctx context.Context, o *outcome) ([]*modelv1.Diagnostic, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	change := cloud.Change{UID: c.d.Revision().GetUid(), Model: o.model, Plan: o.plan, Standing: o.standing}
	return cloud.Check(ctx, change, func(ctx context.Context, account string) (provider.Provider, func(string) string, error) {
		opened, err := c.accounts.Open(ctx, c.name.Project, account)
		if err != nil {
			return nil, nil, err
		}
		return opened.Provider, opened.Mask, nil
	})
}
