package browser

import (
	"fmt"
	"os"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/jobmon/jobmon/tests/rig"
)

// A Point is in the window's pixels.
type Point struct{ X, Y float64 }

// At scrolls to an element, and returns the point at shares of its width and height.
func (tab *Tab) At(selector string, across, down float64) Point {
	tab.t.Helper()
	return Eval[Point](tab, fmt.Sprintf(`(e => {
		e.scrollIntoView({block: "center", inline: "nearest"})
		const box = e.getBoundingClientRect()
		return {X: box.x + box.width * %g, Y: box.y + box.height * %g}
	})(document.querySelector(%q))`, across, down, selector))
}

// Hover puts the mouse over an element, at a share of its width and half its height.
func (tab *Tab) Hover(selector string, across float64) {
	tab.t.Helper()
	tab.MoveTo(tab.At(selector, across, 0.5))
}

// MoveTo moves the mouse.
func (tab *Tab) MoveTo(p Point) {
	tab.t.Helper()
	tab.mouse(input.DispatchMouseEventTypeMouseMoved, p)
}

// Click clicks the middle of an element.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.Drag(tab.At(selector, 0.5, 0.5))
}

// Drag presses the mouse's button at the first point, moves through the rest, and releases it.
func (tab *Tab) Drag(points ...Point) {
	tab.t.Helper()
	tab.Press(points[0])
	for _, p := range points[1:] {
		tab.mouse(input.DispatchMouseEventTypeMouseMoved, p, chromedp.ButtonLeft)
	}
	tab.Release(points[len(points)-1])
}

// Press presses the mouse's button, and holds it.
func (tab *Tab) Press(p Point) {
	tab.t.Helper()
	tab.MoveTo(p)
	tab.mouse(input.DispatchMouseEventTypeMousePressed, p, chromedp.ButtonLeft, chromedp.ClickCount(1))
}

// Release lets go of the mouse's button.
func (tab *Tab) Release(p Point) {
	tab.t.Helper()
	tab.mouse(input.DispatchMouseEventTypeMouseReleased, p, chromedp.ButtonLeft, chromedp.ClickCount(1))
}

func (tab *Tab) mouse(kind input.DispatchMouseEventType, p Point, options ...chromedp.MouseOption) {
	tab.t.Helper()
	rig.Must(tab.t, chromedp.Do(tab.ctx, chromedp.MouseEvent(kind, p.X, p.Y, options...)))
}

// Touch puts a finger on the first point, moves it through the rest, and lifts it. The tab must be a [Tab.Phone].
func (tab *Tab) Touch(points ...Point) {
	tab.t.Helper()
	touch := func(kind input.DispatchTouchEventType, at ...*input.TouchPoint) {
		_, err := chromedp.Call(tab.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, at...)})
		rig.Must(tab.t, err)
	}
	touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: points[0].X, Y: points[0].Y})
	for _, p := range points[1:] {
		touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: p.X, Y: p.Y})
	}
	touch(input.DispatchTouchEventTypeTouchEnd)
}

// Phone makes the window a touch screen, 390 pixels wide.
func (tab *Tab) Phone() {
	tab.t.Helper()
	rig.Must(tab.t, chromedp.Do(tab.ctx, chromedp.EmulateViewport(390, 844, chromedp.EmulateTouch)))
}

// Focus gives an element the keyboard.
func (tab *Tab) Focus(selector string) {
	tab.t.Helper()
	Eval[bool](tab, fmt.Sprintf(`(document.querySelector(%q).focus(), true)`, selector))
}

// Type presses keys. Package chromedp/kb has the special ones.
func (tab *Tab) Type(keys string, modifiers ...chromedp.Modifier) {
	tab.t.Helper()
	rig.Must(tab.t, chromedp.Do(tab.ctx, chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...))))
}

// Screenshot saves what the window shows as a PNG file.
func (tab *Tab) Screenshot(path string) {
	tab.t.Helper()
	picture, err := chromedp.Run(tab.ctx, chromedp.CaptureScreenshot())
	rig.Must(tab.t, err)
	rig.Must(tab.t, os.WriteFile(path, picture, 0o644))
}

// Navigating does something that leads to another page, and waits for that to load.
func (tab *Tab) Navigating(do func()) {
	tab.t.Helper()
	Eval[bool](tab, `window.isOldPage = true`)
	do()
	rig.Eventually(tab.t, "the next page", func() bool {
		loaded, err := chromedp.Run(tab.ctx, chromedp.Evaluate[bool](`!window.isOldPage && document.readyState == "complete"`))
		return err == nil && loaded // there is no page to ask between the two
	})
}
