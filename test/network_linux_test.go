//go:build full

package test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A lan is a [site] whose hosts are network namespaces. Each has one TUN device,
// and the test carries the packets between them, so it can drop and delay any. Nothing
// leads out of it, and the namespaces have no names: they end with the test's process.
type lan struct {
	hosts []*host

	mu     sync.Mutex
	rules  map[*rule]bool
	random *rand.Rand
	ports  int
}

type host struct {
	name      string
	ip        [4]byte
	namespace *os.File
	tun       *os.File
}

// A rule says what befalls the packets between the hosts that it applies to.
type rule struct {
	applies func(from, to string) bool
	loss    float64
	delay   time.Duration // and up to a quarter more
	perSec  float64       // bytes, or 0 for no limit
	busy    time.Time     // until when earlier packets use that rate
}

type packet struct {
	data []byte
	due  time.Time
}

// newLAN skips the test if it may not make namespaces.
func newLAN(t testing.TB, seed uint64, names ...string) *lan {
	n := &lan{rules: map[*rule]bool{}, random: rand.New(rand.NewPCG(seed, 0))}
	var routing sync.WaitGroup
	t.Cleanup(func() {
		for _, h := range n.hosts {
			h.tun.Close()
			h.namespace.Close()
		}
		routing.Wait()
	})
	for i, name := range names {
		h := &host{name: name, ip: [4]byte{10, 0, 0, byte(i + 1)}}
		var err error
		onOwnThread(func() { err = h.create() })
		if err != nil {
			t.Skip("network namespaces need root and /dev/net/tun:", err)
		}
		n.hosts = append(n.hosts, h)
	}
	for _, h := range n.hosts {
		routing.Go(func() { n.route(h) })
	}
	return n
}

// onOwnThread calls f on a thread that nothing else will use.
func onOwnThread(f func()) {
	var done sync.WaitGroup
	done.Go(func() {
		runtime.LockOSThread()
		f()
	})
	done.Wait()
}

func (h *host) create() error {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return err
	}
	tun, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	socket := must(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0))
	defer unix.Close(socket)
	set := func(fd int, device string, request uint, fill func(*unix.Ifreq)) error {
		r := must(unix.NewIfreq(device))
		fill(r)
		return unix.IoctlIfreq(fd, request, r)
	}
	up := func(r *unix.Ifreq) { r.SetUint16(unix.IFF_UP) }
	err = errors.Join(
		set(tun, "eth", unix.TUNSETIFF, func(r *unix.Ifreq) { r.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI) }),
		set(socket, "eth", unix.SIOCSIFADDR, func(r *unix.Ifreq) { check(r.SetInet4Addr(h.ip[:])) }),
		set(socket, "eth", unix.SIOCSIFNETMASK, func(r *unix.Ifreq) { check(r.SetInet4Addr([]byte{255, 255, 255, 0})) }),
		set(socket, "eth", unix.SIOCSIFMTU, func(r *unix.Ifreq) { r.SetUint32(9000) }),
		set(socket, "eth", unix.SIOCSIFFLAGS, up), set(socket, "lo", unix.SIOCSIFFLAGS, up))
	h.tun, h.namespace = os.NewFile(uintptr(tun), "tun"), must(os.Open("/proc/thread-self/ns/net"))
	return err
}

func (n *lan) host(name string) *host {
	return n.hosts[slices.IndexFunc(n.hosts, func(h *host) bool { return h.name == name })]
}

func (n *lan) within(name string, f func()) {
	onOwnThread(func() {
		if unix.Setns(int(n.host(name).namespace.Fd()), unix.CLONE_NEWNET) == nil { // or the test is over
			f()
		}
	})
}

func (n *lan) address(name string) string {
	n.ports++
	return fmt.Sprintf("10.0.0.%d:%d", n.host(name).ip[3], 4000+n.ports)
}

// route carries what one host sends, until its device is closed.
func (n *lan) route(from *host) {
	queues := make([]chan packet, len(n.hosts))
	for i, to := range n.hosts {
		queues[i] = make(chan packet, 1024)
		defer close(queues[i])
		go func() {
			for p := range queues[i] {
				time.Sleep(time.Until(p.due))
				_, _ = to.tun.Write(p.data)
			}
		}()
	}
	for buffer := make([]byte, 9000); ; {
		size, err := from.tun.Read(buffer)
		if err != nil {
			return
		}
		to := int(buffer[19]) - 1 // the last byte of an IPv4 destination
		if buffer[0]>>4 != 4 || to < 0 || to >= len(n.hosts) {
			continue
		}
		switch delay, arrives := n.fate(from.name, n.hosts[to].name, size); {
		case !arrives, len(queues[to]) == cap(queues[to]):
		case delay == 0:
			_, _ = n.hosts[to].tun.Write(buffer[:size])
		default:
			queues[to] <- packet{slices.Clone(buffer[:size]), time.Now().Add(delay)}
		}
	}
}

func (n *lan) fate(from, to string, size int) (delay time.Duration, arrives bool) {
	const longestQueue = 500 * time.Millisecond
	n.mu.Lock()
	defer n.mu.Unlock()
	for r := range n.rules {
		if !r.applies(from, to) {
			continue
		}
		queue := max(0, time.Until(r.busy))
		if n.random.Float64() < r.loss || queue > longestQueue {
			return 0, false
		}
		if r.perSec > 0 {
			queue += time.Duration(float64(size) / r.perSec * float64(time.Second))
			r.busy = time.Now().Add(queue)
		}
		delay += queue + time.Duration(float64(r.delay)*(1+n.random.Float64()/4))
	}
	return delay, true
}

// impose applies a rule until the function returned is called.
func (n *lan) impose(r rule) (lift func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.rules[&r] = true
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.rules, &r)
	}
}
