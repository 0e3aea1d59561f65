package container

import (
	"cmp"
	"context"

	"github.com/tutti-tosca/tutti/pkg/docker"
)

func (j *job) createNetwork(ctx context.Context) (attributes, error) {
	id, err := j.ensureNetwork(ctx)
	if err != nil {
		return nil, err
	}
	return j.readNetwork(ctx, id)
}

// readNetwork takes a network's name or its id.
func (j *job) readNetwork(ctx context.Context, id string) (attributes, error) {
	network, err := j.engine.InspectNetwork(ctx, id)
	// Addresses that are not valid are written as empty texts.
	cidr, gateway := network.IPv4()
	return attributes{"network_id": network.ID, "network_name": network.Name, "cidr": cidr, "gateway_ip": gateway}, err
}

func (j *job) ensureNetwork(ctx context.Context) (id string, err error) {
	// 1.3 section 8.5.1: a network_id stands for a network that exists.
	if id := j.text("network_id"); id != "" {
		return id, nil
	}
	found, err := j.engine.Networks(ctx, j.own())
	if err != nil {
		return "", err
	}
	if len(found) > 0 {
		return found[0].ID, nil
	}
	network := docker.Network{Name: cmp.Or(j.text("network_name"), j.name()), Internal: j.input("internal").GetBoolean(), Labels: j.labels()}
	if subnet := (docker.Subnet{Subnet: j.text("cidr"), Gateway: j.text("gateway_ip")}); subnet != (docker.Subnet{}) {
		network.IPAM.Config = []docker.Subnet{subnet}
	}
	j.printf("creating network %s", network.Name)
	return j.engine.CreateNetwork(ctx, network)
}

func (j *job) deleteNetwork(ctx context.Context) error {
	found, err := j.engine.Networks(ctx, j.own())
	for _, network := range found {
		j.printf("removing network %s", network.Name)
		if err := j.unbridge(ctx, network.Name); err != nil {
			return err
		}
		if err := docker.IgnoreNotFound(j.engine.RemoveNetwork(ctx, network.ID)); err != nil {
			return err
		}
	}
	return err
}
