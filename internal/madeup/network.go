package madeup

import (
	"net/netip"
	"strings"

	"github.com/ebb-sampler/ebb/internal/lazy"
)

// An ip has the shape "4" or "6", for its version. The 4 may have punctuation
// before it, and a port or a prefix length after it.
type ip struct{}

var ipv4Value = lazy.Regexp(`^([\w.-]*/)?\d{1,3}(?:\.\d{1,3}){3}(:\d{1,5}|/\d\d?)?$`)

func isIPv6(v string) bool {
	address, err := netip.ParseAddr(v)
	return err == nil && address.Is6()
}

// ipv4Blocks are not routed on the internet. They are those for documentation (RFC 5737),
// for benchmarks (RFC 2544), for carriers (RFC 6598), for private use and for the future.
var ipv4Blocks = []struct{ first, size uint64 }{
	{192<<24 | 2<<8 | 1, 254}, {198<<24 | 51<<16 | 100<<8 | 1, 254}, {203<<24 | 113<<8 | 1, 254},
	{198<<24 | 18<<16, 1 << 17}, {100<<24 | 64<<16, 1 << 22}, {10 << 24, 1 << 24}, {240 << 24, 1<<28 - 1},
}

// ipv6Pattern is within the block for documentation (RFC 3849).
const ipv6Pattern = "2001:db8:%~~~:%~~~:%~~~:%~~~:%~~~:%~~~"

func (ip) describe(c *column) Look {
	if c.shares(isIPv6) {
		return Look{Shape: "6"}
	}
	l := Look{Shape: "4"}
	if c.shares(func(v string) bool { return v[0] == '/' }) {
		l.Shape = "/4"
	}
	ending := func(v string) string {
		if parts := ipv4Value().FindStringSubmatch(v); parts != nil {
			return parts[2]
		}
		return ""
	}
	if c.shares(func(v string) bool { return ending(v) != "" }) {
		l.Shape += c.commonest(ending)
	}
	return l
}

func (ip) size(Look) uint64 { return cellLimit }

func (ip) blocks(l Look) (sizes []uint64) {
	if strings.Contains(l.Shape, "4") {
		for _, block := range ipv4Blocks {
			sizes = append(sizes, block.size)
		}
	}
	return sizes
}

func (ip) spell(b []byte, l Look, i uint64) []byte {
	before, after, isFour := strings.Cut(l.Shape, "4")
	if !isFour {
		return appendPattern(b, ipv6Pattern, i)
	}
	for _, block := range ipv4Blocks {
		if i < block.size {
			a := block.first + i
			address := netip.AddrFrom4([4]byte{byte(a >> 24), byte(a >> 16), byte(a >> 8), byte(a)})
			return append(address.AppendTo(append(b, before...)), after...)
		}
		i -= block.size
	}
	return appendPattern(b, ipv6Pattern, i)
}

// A mac is a locally administered address, which no manufacturer issues.
type mac struct{ patterned }

func (mac) describe(c *column) Look {
	shape := "02:~~:~~:~~:~~:~~"
	if c.shares(func(v string) bool { return strings.Contains(v, "-") }) {
		shape = strings.ReplaceAll(shape, ":", "-")
	} else if c.shares(func(v string) bool { return strings.Contains(v, ".") }) {
		shape = "02~~.~~~~.~~~~"
	}
	return Look{Shape: strings.ReplaceAll(shape, "~", hexSlot(c))}
}

// A webAddress is a host name or a URL, under a domain that RFC 2606 reserves.
type webAddress struct{ path bool }

const webDigits = 4

func (webAddress) describe(*column) Look { return Look{} }

func (webAddress) size(Look) uint64 { return times(powerOfTen(webDigits), len(fillerWords())) }

func (w webAddress) spell(b []byte, l Look, i uint64) []byte {
	c, extra := choose(i, w.size(l))
	if w.path {
		b = append(b, "https://www.example.com/"...)
	}
	b = c.appendDigits(append(append(b, c.among(fillerWords())...), '-'), webDigits+extra)
	if w.path {
		return b
	}
	return append(b, ".example.com"...)
}
