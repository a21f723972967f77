// Package browser starts headless Chromium for tests, and lets them inspect and operate a page.
//
//	tab := browser.Start(t)
//	tab.Open("file://" + path)
//	if !strings.Contains(tab.Text("h1"), "1001") { ... }
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/jobmon/jobmon/tests/rig"
)

// timeout only keeps a failure from hanging.
const timeout = 5 * time.Minute

// A Tab is the one page of a browser. Its methods fail the test on an error.
type Tab struct {
	t   *testing.T
	ctx context.Context

	mu                 sync.Mutex
	requests, problems []string
}

// Start starts the chromium on PATH, 1280 by 900 and in the light theme, until the test ends.
func Start(t *testing.T) *Tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		rig.Unavailable(t, "chromium is not on PATH")
	}
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.WSURLReadTimeout(timeout))
	tab := &Tab{t: t}
	ctx, stopWaiting := context.WithTimeout(context.Background(), timeout)
	ctx, endBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(tab.onEvent))
	t.Cleanup(func() { closeTab(); endBrowser(); stopWaiting() })
	tab.ctx = ctx
	tab.Resize(1280, 900)
	tab.Theme("light")
	return tab
}

func (tab *Tab) onEvent(event any) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		tab.requests = append(tab.requests, e.Request.URL)
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" || e.Entry.Level == "warning" {
			tab.problems = append(tab.problems, e.Entry.Text)
		}
	case *runtime.EventExceptionThrown:
		tab.problems = append(tab.problems, e.ExceptionDetails.Text)
	}
}

// Open loads a page, and forgets the requests and problems of the last.
func (tab *Tab) Open(url string) {
	tab.t.Helper()
	tab.mu.Lock()
	tab.requests, tab.problems = nil, nil
	tab.mu.Unlock()
	rig.Must(tab.t, chromedp.Do(tab.ctx, chromedp.Navigate(url)))
}

// Requests returns the URL of every request since Open, the page's own first.
func (tab *Tab) Requests() []string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return slices.Clone(tab.requests)
}

// Problems returns the browser's errors and warnings since Open: exceptions,
// failed requests, bad SVG, and what a Content-Security-Policy refused.
func (tab *Tab) Problems() []string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return slices.Clone(tab.problems)
}

// Resize sets the size of the window.
func (tab *Tab) Resize(width, height int64) {
	tab.t.Helper()
	rig.Must(tab.t, chromedp.Do(tab.ctx, chromedp.EmulateViewport(width, height)))
}

// Theme sets the system's theme to "light" or "dark".
func (tab *Tab) Theme(name string) {
	tab.t.Helper()
	_, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}},
	})
	rig.Must(tab.t, err)
}

// DisableScripts stops pages' scripts from running. Eval still works.
func (tab *Tab) DisableScripts() {
	tab.t.Helper()
	_, err := chromedp.Call(tab.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	rig.Must(tab.t, err)
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	value, err := chromedp.Run(tab.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		tab.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// Text returns the visible text of the first element that a CSS selector matches; "" if none does.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	return Eval[string](tab, fmt.Sprintf(`document.querySelector(%q)?.innerText ?? ""`, selector))
}

// Count returns the number of elements that a CSS selector matches.
func (tab *Tab) Count(selector string) int {
	tab.t.Helper()
	return Eval[int](tab, fmt.Sprintf(`document.querySelectorAll(%q).length`, selector))
}

// Names returns the accessible name of everything that a screen reader is given in a role, such as "image".
func (tab *Tab) Names(role string) (names []string) {
	tab.t.Helper()
	tree, err := chromedp.Call(tab.ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	rig.Must(tab.t, err)
	text := func(v *accessibility.Value) (s string) {
		if v != nil && len(v.Value) > 0 {
			rig.Must(tab.t, json.Unmarshal(v.Value, &s))
		}
		return s
	}
	for _, node := range tree.Nodes {
		if !node.Ignored && text(node.Role) == role {
			names = append(names, text(node.Name))
		}
	}
	return names
}
