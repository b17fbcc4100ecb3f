package report

import (
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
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

	page.checkSorting()
	page.checkBrowsing()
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

// column is an expression for the cells of a column in a chapter's first table.
func column(chapter string, number int) string {
	return fmt.Sprintf(`[...document.querySelector("%s tbody").rows].map(r => r.cells[%d].textContent)`, chapter, number)
}

func (t tab) checkSorting() {
	t.do(chromedp.Focus(chromedp.CSS("#patterns th:nth-child(2) button")))
	for _, order := range []string{"1,200,9e-05,-3,-", "-3,9e-05,1,200,-", "1,200,9e-05,-3,-"} {
		t.do(chromedp.KeyEvent(kb.Enter))
		t.want(column("#patterns", 1), order)
	}
	t.want(`document.querySelectorAll("[aria-sort]").length`, "0")
}

func (t tab) checkBrowsing() {
	t.want(column("#predictions", 0)+".length", "25")
	t.do(chromedp.Focus(chromedp.CSS("#predictions .more")), chromedp.KeyEvent(kb.Enter))
	t.want(column("#predictions", 0)+".length", "60")
	t.do(chromedp.Focus(chromedp.CSS("#predictions label:nth-of-type(3) select")),
		chromedp.KeyEvent(kb.ArrowDown), chromedp.KeyEvent(kb.ArrowDown))
	t.want(column("#predictions", 2), "disease 1,disease 1")
	t.do(chromedp.SendKeys(chromedp.CSS("#predictions input"), "treats"))
	t.want(column("#predictions", 5), "3,101")
}

func (t tab) checkKeyboardAndSearch() {
	t.do(chromedp.SendKeys(chromedp.CSS("#patterns input"), "ASSOC binds"))
	t.want(column("#patterns", 0), "-binds-> Gene <-associates-")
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
	files, err := filepath.Glob(filepath.Join(dir, "curves-roc-*.svg"))
	if err != nil || len(files) != 1 {
		t.Fatalf("saved %q (%v)", files, err)
	}
	data, err := os.ReadFile(files[0])
	testkit.Must(t, err)
	var saved struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Labels  []string `xml:"g>text"`
		Heading []string `xml:"text"`
		Box     string   `xml:"viewBox,attr"`
	}
	if err := xml.Unmarshal(data, &saved); err != nil || !slices.Contains(saved.Labels, "degree") {
		t.Errorf("the saved plot has the labels %q (%v)", saved.Labels, err)
	}
	heading := strings.Join(saved.Heading, " ")
	if !strings.HasPrefix(heading, "Curves: ROC (axis </text>") || !strings.HasPrefix(saved.Box, "0 -") {
		t.Errorf("the saved plot has the heading %q in the box %q", heading, saved.Box)
	}
}

func (t tab) checkMedia() {
	const colours = `[getComputedStyle(document.body).backgroundColor, ` +
		`getComputedStyle(document.querySelector("svg g text")).fill]`
	const light, dark = "rgb(255, 255, 255),rgb(95, 107, 122)", "rgb(20, 24, 30),rgb(155, 167, 181)"
	t.emulate("screen", "dark")
	t.want(colours, dark)
	t.emulate("print", "dark")
	t.want(colours, light)
	t.emulate("screen", "light")
	t.want(colours, light)
	t.do(chromedp.EmulateViewport(360, 740))
	t.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
	t.open(render(t, everything(t, strings.Repeat("LongName", 30))))
	t.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
	t.want(`document.querySelector("#comparison td").getBoundingClientRect().right <= innerWidth`, "true")
}
