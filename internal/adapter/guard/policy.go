package guard

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"code.dny.dev/ssrf"
)

// A RefusedError says that the guard stopped a connection before it was made.
type RefusedError struct {
	Host string // as the URL has it
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("refused to connect to %s: it is a private or reserved address (allow it with --allow-host %[1]s)", e.Host)
}

// A rule allows a name or a range, on one port or, if port is zero, on all.
type rule struct {
	name   string
	prefix netip.Prefix
	port   uint16
}

type policy struct {
	public *ssrf.Guardian
	rules  []rule
}

var hostName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

func newPolicy(allowHosts []string) (*policy, error) {
	p := &policy{public: ssrf.New(ssrf.WithAnyPort())}
	for _, entry := range allowHosts {
		rules, ok := parseRules(strings.TrimSpace(entry))
		if !ok {
			return nil, fmt.Errorf("--allow-host %q: want a host name, an IP address, host:port or a range such as 10.0.0.0/8", entry)
		}
		p.rules = append(p.rules, rules...)
	}
	return p, nil
}

func parseRules(entry string) ([]rule, bool) {
	if prefix, err := netip.ParsePrefix(entry); err == nil {
		return []rule{{prefix: prefix}}, true
	}
	host, port := strings.Trim(entry, "[]"), uint16(0)
	if h, digits, err := net.SplitHostPort(entry); err == nil {
		n, err := strconv.ParseUint(digits, 10, 16)
		if err != nil || n == 0 {
			return nil, false
		}
		host, port = h, uint16(n)
	}
	only := func(addr netip.Addr) rule {
		return rule{prefix: netip.PrefixFrom(addr, addr.BitLen()), port: port}
	}
	host = canonical(host)
	if host == "localhost" || host == "127.0.0.1" || host == "::1" {
		// People use the three spellings for one another.
		return []rule{only(netip.AddrFrom4([4]byte{127, 0, 0, 1})), only(netip.IPv6Loopback())}, true
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return []rule{only(addr.Unmap())}, true
	}
	return []rule{{name: host, port: port}}, hostName.MatchString(host)
}

func canonical(host string) string {
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// check decides whether host may be reached at the IP address and port that it
// resolved to.
func (p *policy) check(host, resolved string) error {
	target, err := netip.ParseAddrPort(resolved)
	if err != nil {
		return &RefusedError{Host: host}
	}
	name, addr := canonical(host), target.Addr().Unmap().WithZone("")
	for _, r := range p.rules {
		matches := r.prefix.Contains(addr) || r.name != "" && r.name == name
		if matches && (r.port == 0 || r.port == target.Port()) {
			return nil
		}
	}
	if p.public.SafeAddr(addr) != nil {
		return &RefusedError{Host: host}
	}
	return nil
}
