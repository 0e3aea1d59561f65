package azure_test

import (
	"testing"

	"github.com/tutti-tosca/tutti/pkg/provider/azure"
	"github.com/tutti-tosca/tutti/pkg/provider/azure/azuretest"
	"github.com/tutti-tosca/tutti/pkg/provider/providertest"
)

func TestContract(t *testing.T) {
	providertest.Run(t, providertest.Subject{Kind: azure.Kind(), Start: azuretest.Start})
}

func TestLive(t *testing.T) {
	providertest.RunLive(t, azure.Kind(), "TUTTI_LIVE_AZURE")
}
