package viewer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/gustlock/gustlock/internal/copilottest"
)

const browserPatience = 30 * time.Second

func startChromium(t *testing.T) context.Context {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		home, err := os.MkdirTemp("", "chromium") // Its helpers may still write here as a test's own folder is removed.
		must(t, err)
		t.Cleanup(func() { os.RemoveAll(home) })
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.NoFirstRun,
			chromedp.Env("HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-background-networking", true),
			chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
		allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
		t.Cleanup(stop)
		browser, quit := chromedp.NewContext(allocator)
		t.Cleanup(quit)
		must(t, chromedp.Do(browser))
		return browser
	}
	copilottest.Skip(t, errors.New("no chromium, chromium-browser or google-chrome on PATH"))
	return nil
}

// tab fails its test at any request that leaves the site, and any error on the console.
type tab struct {
	t    *testing.T
	ctx  context.Context
	site site
}

// openTab tolerates only the console messages that hold one of expected.
func openTab(browser context.Context, t *testing.T, s site, expected ...string) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	console, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	var watchers sync.WaitGroup
	watchers.Go(func() {
		for message, err := range console {
			if err == nil && !containsAny(message.Text, expected) {
				t.Errorf("on the console: %v", message)
			}
		}
	})
	watchers.Go(func() {
		for event, err := range requests {
			// The date picker's icon is the browser's own data URL.
			if err == nil && !strings.HasPrefix(event.Request.URL, s.origin+"/") && !strings.HasPrefix(event.Request.URL, "data:image/svg+xml") {
				t.Errorf("the page asked for %s", event.Request.URL)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		watchers.Wait()
	})
	b := tab{t, ctx, s}
	call(b, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "UTC"})
	b.do(chromedp.EmulateViewport(1100, 800))
	b.prefer("light")
	return b
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func call[P, R any](b tab, command cdp.Command[P, R], parameters P) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, command, parameters)
	must(b.t, err)
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, browserPatience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func (b tab) prefer(scheme string) {
	b.t.Helper()
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
}

// enter opens the site with the token and any further parameters.
func (b tab) enter(parameters string) {
	b.t.Helper()
	b.visit(b.site.entrance + "&" + parameters)
}

func (b tab) visit(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address))
	b.expect("true", "true")
}

// evaluate gives an expression's value as text, once the page is not loading a view.
func (b tab) evaluate(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`{
		const one = (s) => document.querySelector(s), all = (s) => [...document.querySelectorAll(s)];
		const texts = (s) => all(s).filter((e) => e.checkVisibility()).map((e) => e.textContent).join('|');
		const focused = document.activeElement;
		try { one('#view[aria-busy=false]') ? String(`+expression+`) : '(loading)' } catch (error) { String(error) }
	}`))
	must(b.t, err)
	return value
}

// expect waits until the expression has the value.
func (b tab) expect(expression string, want any) {
	b.t.Helper()
	deadline := time.Now().Add(browserPatience)
	for range time.Tick(15 * time.Millisecond) {
		got := b.evaluate(expression)
		if got == fmt.Sprint(want) {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("%s is %q, want %q", expression, got, fmt.Sprint(want))
		}
	}
}

// press sends each character with its key, as a keyboard does. chromedp sends them apart, and the page could not prevent one.
func (b tab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		call(b, input.DispatchKeyEvent, *down)
		call(b, input.DispatchKeyEvent, *up)
	}
}

// click uses the mouse, so what is hidden or covered cannot be clicked.
func (b tab) click(selector string) {
	b.t.Helper()
	b.expect(fmt.Sprintf("one(%q).checkVisibility()", selector), true)
	var x, y float64
	_, err := fmt.Sscan(b.evaluate(fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: 'center'});
		const box = e.getBoundingClientRect();
		return (box.x + box.width / 2) + ' ' + (box.y + box.height / 2);
	})(one(%q))`, selector)), &x, &y)
	must(b.t, err)
	b.do(chromedp.MouseClickXY(x, y))
}

func (b tab) choose(id, value string) {
	b.t.Helper()
	b.expect(fmt.Sprintf("(one('#%s').value = %q, one('#%[1]s').dispatchEvent(new Event('change')))", id, value), true)
}
