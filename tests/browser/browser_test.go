package browser_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/browser"
	"github.com/jobmon/jobmon/tests/rig"
)

// Other tests pass when they see no request, problem or script, so a tab must be able to see each.
func TestATabSeesWhatAPageDoes(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"page.html": `<!doctype html><p>still</p><img src="absent.png" alt="a picture">
		<svg><path d="M0 NaN"/></svg><script>document.querySelector("p").textContent = "ran"</script>`})
	tab := browser.Start(t)
	tab.Open("file://" + dir + "/page.html")
	if got := tab.Text("p"); got != "ran" {
		t.Errorf("with scripts the page says %q", got)
	}
	if got := tab.Requests(); len(got) != 2 || !strings.HasSuffix(got[1], "/absent.png") {
		t.Errorf("requests: %q", got)
	}
	rig.Eventually(t, "the bad path to be told", func() bool { return strings.Contains(strings.Join(tab.Problems(), ""), "NaN") })
	if got := tab.Names("image"); !slices.Contains(got, "a picture") {
		t.Errorf("images: %q", got)
	}
	tab.DisableScripts()
	tab.Open("file://" + dir + "/page.html")
	if got := tab.Text("p"); got != "still" {
		t.Errorf("without scripts the page says %q", got)
	}
}
