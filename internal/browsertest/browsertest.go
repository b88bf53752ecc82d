// Package browsertest drives headless Chromium, for the tests of the dashboard and the reports.
//
// Conditions are JavaScript expressions, which may use the functions of probes.js.
package browsertest

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

//go:embed probes.js
var probes string

var screenshots = flag.String("screenshots", "", "folder to save screenshots in")

// widths are those of two phones and a laptop.
var widths = []int64{320, 390, 1280}

// A Browser is one tab. Its methods end the test when they fail.
type Browser struct {
	t   testing.TB
	ctx context.Context
}

// Open starts a browser on a page. It resolves no host name, and stops with the test.
func Open(t testing.TB, url string) *Browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopBrowser)
	ctx, stopTab := chromedp.NewContext(ctx)
	t.Cleanup(stopTab)
	b := &Browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 900))
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: probes})
	b.check(err)
	b.Visit(url)
	return b
}

func (b *Browser) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *Browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.check(chromedp.Do(b.ctx, steps...))
}

// Visit loads a page afresh, as a link from elsewhere would.
func (b *Browser) Visit(url string) { b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(url)) }

// Reload loads the page again.
func (b *Browser) Reload() { b.do(chromedp.Reload()) }

// Press types some keys.
func (b *Browser) Press(keys string) { b.do(chromedp.KeyEvent(keys)) }

// Click waits for an element, and clicks it.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	b.Await("$(%q)?.checkVisibility()", selector)
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// Text returns the value of an expression.
func (b *Browser) Text(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	b.check(err)
	return text
}

// Run runs some statements.
func (b *Browser) Run(script string) { b.Text("(() => {" + script + "})()") }

// Await waits until a condition holds.
func (b *Browser) Await(format string, args ...any) {
	b.t.Helper()
	condition := fmt.Sprintf(format, args...)
	for start := time.Now(); b.Text("Boolean("+condition+")") != "true"; time.Sleep(200 * time.Millisecond) {
		if time.Since(start) > 45*time.Second {
			b.t.Fatalf("never true: %s\nflaws: %s\n%.3000s", condition, b.Text("flaws()"), b.Text("document.body.innerText"))
		}
	}
}

// Look checks at each width that the page has no flaws, and saves screenshots under a name if the flag asks for them.
func (b *Browser) Look(name string) {
	b.t.Helper()
	for _, width := range widths {
		b.do(chromedp.EmulateViewport(width, 900))
		b.Await("settled(%d)", width)
		if flaws := b.Text(`flaws().join("\n")`); flaws != "" {
			b.t.Errorf("%s at %d px:\n%s", name, width, flaws)
		}
		if *screenshots != "" {
			image, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			b.check(err)
			b.check(os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d.png", name, width)), image, 0o644))
		}
	}
}
