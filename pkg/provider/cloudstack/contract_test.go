package cloudstack_test

import (
	"testing"

	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack"
	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack/cloudstacktest"
	"github.com/tutti-tosca/tutti/pkg/provider/providertest"
)

func TestContract(t *testing.T) {
	t.Parallel()
	providertest.Run(t, providertest.Subject{Kind: cloudstack.Kind(), Start: cloudstacktest.Start})
}

func TestLive(t *testing.T) {
	providertest.RunLive(t, cloudstack.Kind(), "TUTTI_LIVE_CLOUDSTACK")
}
