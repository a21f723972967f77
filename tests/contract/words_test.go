package contract

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

// vagueWords returns the words of a line for which the field has plainer ones, also within identifiers.
func vagueWords() func(line string) []string {
	vague := regexp.MustCompile(`(?i)figure|trouble|patience|complaint`)
	allowed := regexp.MustCompile(strings.Join([]string{
		`(?i:configure|troubleshoot)`, `</?figure\b`,
		// Released names: schema.NodeFigures, series.Options.Trouble, and a key of jobsum compare --json.
		`\bNodeFigures\b`, `\.Trouble\b($|[^(]|\([^)])`, `\bTrouble(:| +func\()`, `^\t// Trouble\b`, "[\"`.]figures\\b",
	}, "|"))
	return func(line string) []string {
		if !vague.MatchString(line) {
			return nil
		}
		return vague.FindAllString(allowed.ReplaceAllString(line, " "), -1)
	}
}

func TestTheCodeAndTheDocsUsePlainWords(t *testing.T) {
	vague, checked := vagueWords(), 0
	rig.Must(t, fs.WalkDir(os.DirFS(rig.Top()), ".", func(name string, entry fs.DirEntry, err error) error {
		if (name == ".git" || name == "node_modules") && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || name == "tests/contract/words_test.go" || !slices.Contains([]string{".go", ".md", ".txtar", ".html", ".js"}, path.Ext(name)) {
			return err
		}
		checked++
		// Line 0 is the file's name.
		for number, line := range strings.Split(name+"\n"+rig.Text(rig.Top(), name), "\n") {
			if words := vague(line); words != nil {
				t.Errorf("%s:%d has %q", name, number, words)
			}
		}
		return nil
	}))
	if checked == 0 {
		t.Fatal("no file was checked")
	}
	if t.Failed() {
		t.Log("write metric or value for figure, error or problem for trouble, timeout for patience, and warning for complaint")
	}
}

func TestWhichWordsAreVague(t *testing.T) {
	vague := vagueWords()
	for line, want := range map[string]bool{
		"// The worst figure.": true, "type gpuFigures struct": true, `"\ntrouble"`: true, "const PATIENCE = 1": true,
		"var complaints []error": true, "screen.Trouble()": true, "// Trouble in jobmon": true, "NodeFigures are figures": true,
		"Configure it, or see Troubleshooting": false, "schema.NodeFigures{}": false, "\tTrouble func(error)": false,
		"r.options.Trouble(err)": false, "Options{Trouble: report}": false, `json:"figures"`: false, "<figure></figure>": false,
	} {
		if got := vague(line) != nil; got != want {
			t.Errorf("%q is vague: %v, want %v", line, got, want)
		}
	}
}
