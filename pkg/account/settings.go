package account

import (
	"errors"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/textfile"
)

// MaxSize is the most bytes in an account's settings.
const MaxSize = 64 << 10

var errTooLarge = fault.Newf(fault.ErrInvalid, "a provider's settings take at most %d KiB", MaxSize>>10)

// Common lists the settings that an account of any type may have.
func Common() []provider.Setting {
	return []provider.Setting{
		{Name: "reach", Help: "how agents connect: dial, the default with a server, or tunnel, the default without"},
		{Name: "ssh_sources", Help: "the networks from which a tunnel may come, as CIDRs with commas"},
		{Name: "agent_wait", Help: "how long a new machine's agent has to connect, such as 10m"},
	}
}

// Decode adds the settings in a YAML or JSON file. Each is the text as written, so 007 stays 007.
func Decode(data []byte, settings provider.Settings) error {
	if len(data) > MaxSize {
		return errTooLarge
	}
	var read map[string]string
	if yaml.Unmarshal(textfile.Decode(data), &read) != nil {
		// The library's error may quote a secret.
		return errors.New("it must be a YAML or JSON map with one text for each name, such as `zone: north`")
	}
	maps.Copy(settings, read)
	return nil
}

// CheckNames refuses a setting that a kind does not have.
func CheckNames(kind provider.Kind, settings provider.Settings) error {
	var known []string
	for _, setting := range slices.Concat(kind.Settings, Common()) {
		known = append(known, setting.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if slices.Contains(known, name) {
			continue
		}
		if near, ok := diag.Nearest(name, slices.Values(known)); ok {
			return fault.Newf(fault.ErrInvalid, "%s has no setting %q; did you mean %q?", kind.Name, name, near)
		}
		// The name is not repeated: a secret that ends in "=" and lacks its KEY= reads as one.
		return fault.Newf(fault.ErrInvalid, "a setting is unknown; %s has only %s", kind.Name, strings.Join(known, ", "))
	}
	return nil
}

func check(kind provider.Kind, settings provider.Settings) error {
	if err := CheckNames(kind, settings); err != nil {
		return err
	}
	size := 0
	for _, text := range settings {
		size += len(text)
	}
	if size > MaxSize {
		return errTooLarge
	}
	var missing []string
	for _, setting := range kind.Settings {
		if setting.Required && settings[setting.Name] == "" {
			missing = append(missing, setting.Name)
		}
	}
	if len(missing) > 0 {
		return fault.Newf(fault.ErrInvalid, "%s needs a value for %s: use --set KEY=VALUE, or for secrets --from FILE", kind.Name, strings.Join(missing, ", "))
	}
	for name, text := range Endpoints(kind, settings) {
		if err := checkEndpoint(name, text); err != nil {
			return err
		}
	}
	_, err := ParseReach(settings)
	return err
}

// Endpoints returns the settings that say where the orchestrator sends requests.
func Endpoints(kind provider.Kind, settings provider.Settings) provider.Settings {
	endpoints := provider.Settings{}
	for _, setting := range kind.Settings {
		if text := settings[setting.Name]; !setting.Secret && strings.Contains(text, "://") {
			endpoints[setting.Name] = text
		}
	}
	return endpoints
}

func checkEndpoint(name, text string) error {
	endpoint, err := url.Parse(text)
	if err != nil || endpoint.Hostname() == "" {
		return fault.Newf(fault.ErrInvalid, "%s must be a URL, such as https://cloud.example.com", name)
	}
	ip, _ := netip.ParseAddr(endpoint.Hostname())
	switch loopback := ip.IsLoopback() || endpoint.Hostname() == "localhost"; {
	case endpoint.User != nil || endpoint.RawQuery != "":
		return fault.Newf(fault.ErrInvalid, "%s is not kept secret, so it may have no user, password or query", name)
	case endpoint.Scheme != "https" && (endpoint.Scheme != "http" || !loopback):
		return fault.Newf(fault.ErrInvalid, "%s must start with https://, unless it is on loopback", name)
	}
	return nil
}
