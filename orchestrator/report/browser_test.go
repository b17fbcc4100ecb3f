package report

import (
	"context"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/linklab/linklab/internal/testkit"
)

// tab is a page that is open in Chromium.
type tab struct {
	*testing.T
	ctx context.Context
}

func startChromium(t *testing.T) context.Context {
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if found < 0 {
		t.Skip("chromium is not installed")
	}
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, release := chromedp.NewExecAllocator(ctx,
		append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(names[found]))...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); release(); stop() })
	return ctx
}

func (t tab) open(page string) {
	path := filepath.Join(t.TempDir(), "report.html")
	testkit.Must(t, os.WriteFile(path, []byte(page), 0o666))
	t.do(chromedp.Navigate("file://" + path))
}

func (t tab) do(steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	testkit.Must(t, chromedp.Do(t.ctx, steps...))
}

func (t tab) want(expression, want string) {
	t.Helper()
	got, err := chromedp.Run(t.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil || got != want {
		t.Errorf("%s is %q, want %q (%v)", expression, got, want, err)
	}
}

func (t tab) emulate(media, scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(t.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Media: media, Features: features})
	testkit.Must(t, err)
}

func TestInChromium(t *testing.T) {
	page := tab{t, startChromium(t)}
	console := chromedp.Console(page.ctx)
	page.open(render(t, everything(t, markup)))
	page.want(`[...document.querySelectorAll("section")].map(s => s.id)`,
		"comparison,curves,conditions,tuning,params,sweeps,learning,parts,degrees,patterns,predictions,audit,methods")
	page.want(`performance.getEntriesByType("resource").length + document.images.length`, "0")
	page.want(`document.querySelector(".prediction b").textContent`, markup)

	page.checkKeyboardAndSearch()
	page.checkSaving()
	page.checkMedia()
	page.open(render(t, thousandTrials(t)["conditions"]))

	page.want(`console.log("the end")`, "undefined")
	for message, err := range console {
		testkit.Must(t, err)
		if message.Text == "the end" {
			break
		}
		t.Errorf("the console has %v", message)
	}
}

func (t tab) checkKeyboardAndSearch() {
	t.do(chromedp.SendKeys(chromedp.CSS("#patterns input"), "ASSOC binds"))
	t.want(`[...document.querySelectorAll("#patterns tbody th")].filter(c => c.checkVisibility()).map(c => c.textContent)`,
		"-binds-> Gene <-associates-")
	t.want(`document.querySelector(".prediction svg").checkVisibility()`, "false")
	t.do(chromedp.Focus(chromedp.CSS(".prediction summary")), chromedp.KeyEvent(kb.Enter))
	t.want(`document.querySelector(".prediction svg").checkVisibility()`, "true")
}

func (t tab) checkSaving() {
	dir := t.TempDir()
	_, err := chromedp.Call(t.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: dir, EventsEnabled: new(true),
	})
	testkit.Must(t, err)
	progress := chromedp.Events(t.ctx, browser.DownloadProgress)
	t.do(chromedp.Focus(chromedp.CSS("#curves button")), chromedp.KeyEvent(kb.Enter))
	for event, err := range progress {
		testkit.Must(t, err)
		if event.State != browser.DownloadProgressStateInProgress {
			break
		}
	}
	data, err := os.ReadFile(filepath.Join(dir, "roc.svg"))
	testkit.Must(t, err)
	var saved struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Labels  []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(data, &saved); err != nil || !slices.Contains(saved.Labels, "degree") {
		t.Errorf("the saved plot has the labels %q (%v)", saved.Labels, err)
	}
}

func (t tab) checkMedia() {
	const colours = `[getComputedStyle(document.body).backgroundColor, ` +
		`getComputedStyle(document.querySelector("svg text")).fill]`
	const light, dark = "rgb(255, 255, 255),rgb(95, 107, 122)", "rgb(20, 24, 30),rgb(155, 167, 181)"
	t.emulate("screen", "dark")
	t.want(colours, dark)
	t.emulate("print", "dark")
	t.want(colours, light)
	t.emulate("screen", "light")
	t.want(colours, light)
	t.do(chromedp.EmulateViewport(360, 740))
	t.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
}
