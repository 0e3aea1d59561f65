package machine

import (
	"net"
	"strings"
	"testing"
)

func TestAddressesAreThoseThatOthersReach(t *testing.T) {
	for described, want := range map[string]string{
		"lo=127.0.0.1": "127.0.0.1 127.0.0.1",
		"lo=127.0.0.1 eth0=fd00::2 eth0=10.0.0.2":         "10.0.0.2 10.0.0.2",
		"eth0=192.0.2.2 eth1=10.0.0.2 eth2=10.1.0.2":      "10.0.0.2 192.0.2.2",
		"eth0=192.0.2.2 docker0=172.17.0.1":               "192.0.2.2 192.0.2.2",
		"br-0123456789ab=172.18.0.1 br-lan=192.168.1.2":   "192.168.1.2 192.168.1.2",
		"virbr0=192.168.122.1 down=10.0.0.2 br0=10.1.0.2": "10.1.0.2 10.1.0.2",
	} {
		var cards []card
		for field := range strings.FieldsSeq(described) {
			name, ip, _ := strings.Cut(field, "=")
			c := card{net.Interface{Name: name}, []net.Addr{&net.IPNet{IP: net.ParseIP(ip), Mask: net.CIDRMask(120, 128)}}}
			if name != "down" {
				c.Flags = net.FlagUp
			}
			cards = append(cards, c)
		}
		if private, public := choose(cards); private+" "+public != want {
			t.Errorf("%s: got %s %s, want %s", described, private, public, want)
		}
	}
}
