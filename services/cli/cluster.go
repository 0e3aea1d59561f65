package cli

import (
	"errors"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/site"
)

func (a *app) clusterCommand() *cobra.Command {
	return withVerbs("cluster", "Make the key, certificates and configuration of a cluster", a.clusterInitCommand(), a.clusterRenewCommand())
}

func (a *app) clusterInitCommand() *cobra.Command {
	var hosts []string
	command := &cobra.Command{
		Use:   "init DIR",
		Short: "Write the files of a new cluster",
		RunE: func(_ *cobra.Command, args []string) error {
			folder := site.Folder(args[0])
			if err := folder.InitCluster(hosts); errors.Is(err, fault.ErrInvalid) {
				return usageError{err}
			} else if err != nil {
				return err
			}
			var urls []string
			for _, host := range hosts {
				urls = append(urls, "tls://"+net.JoinHostPort(host, site.ClientPort))
			}
			list := strings.Join(urls, ",")
			a.document["key_file"], a.document["token_file"], a.document["nats"] = folder.KeyFile(), folder.TokenFile(), list
			a.sayCertified(folder)
			a.narration().Sayf("Keep a copy of %s: the data cannot be read without it. The admin token is in %s.", folder.KeyFile(), folder.TokenFile())
			a.narration().Sayf("Run 'nats-server --config nats.conf' in each folder nats-N, on its host. Then start each replica:")
			a.narration().Sayf("  tutti serve --nats %s --key-file %s --copies %d", shellWord(list), shellWord(folder.KeyFile()), min(len(hosts), 3))
			return nil
		},
	}
	command.Flags().StringSliceVar(&hosts, "nats", []string{"nats-1", "nats-2", "nats-3"}, "the `HOSTS` of the NATS servers, separated by commas")
	return command
}

func (a *app) clusterRenewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "renew DIR",
		Short: "Replace the certificates of the NATS servers and the services",
		RunE: func(_ *cobra.Command, args []string) error {
			folder := site.Folder(args[0])
			if err := folder.RenewCluster(); err != nil {
				return err
			}
			a.sayCertified(folder)
			a.narration().Sayf("Copy them over the old ones, and send SIGHUP to each NATS server.")
			return nil
		},
	}
}

func (a *app) sayCertified(folder site.Folder) {
	end := time.Now().Add(site.CertificateLife).UTC().Format(time.DateOnly)
	a.document["expires"] = end
	a.narration().Sayf("The certificates in %s last until %s.", folder, end)
}
