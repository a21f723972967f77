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

var (
	codeBlock    = regexp.MustCompile("(?ms)^```.*?^```$")
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN _-]`)
	docsPath     = regexp.MustCompile(`(?:^|[^\w/])(docs/[\w/.-]+\.(?:md|png|svg)(?:#[\w-]+)?)`)
)

// projectFiles lists the sources and docs, without build outputs and test data.
func projectFiles(t *testing.T) (names []string) {
	rig.Must(t, fs.WalkDir(os.DirFS(rig.Top()), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Type().IsRegular():
			names = append(names, name)
		case entry.IsDir() && slices.Contains([]string{".git", "bin", "dist", "demo-output", "node_modules", "testdata"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	}))
	return names
}

func prose(page string) string { return codeBlock.ReplaceAllString(rig.Text(rig.Top(), page), "") }

// exists reports whether a path from the top, with an optional anchor as GitHub makes them, leads anywhere.
func exists(target string) bool {
	name, anchor, anchored := strings.Cut(target, "#")
	if _, err := fs.Stat(os.DirFS(rig.Top()), name); err != nil || !anchored {
		return err == nil
	}
	return slices.ContainsFunc(heading.FindAllStringSubmatch(prose(name), -1), func(match []string) bool {
		return anchor == strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
	})
}

// links returns the relative links of a page, as paths from the top.
func links(page string) (targets []string) {
	for _, match := range markdownLink.FindAllStringSubmatch(prose(page), -1) {
		switch target := match[1]; {
		case strings.HasPrefix(target, "#"):
			targets = append(targets, page+target)
		case !strings.Contains(target, "://"):
			targets = append(targets, path.Join(path.Dir(page), target))
		}
	}
	return targets
}

func TestEveryLinkInTheDocsResolves(t *testing.T) {
	listed := links("README.md")
	if !slices.Contains(listed, "docs/guide.md") || exists("docs/guide.md#no-such-heading") {
		t.Fatalf("links are not being checked: %v", listed)
	}
	for _, page := range projectFiles(t) {
		if page != "README.md" && !strings.HasPrefix(page, "docs/") || path.Ext(page) != ".md" {
			continue
		}
		if page != "README.md" && !slices.Contains(listed, page) {
			t.Errorf("the README does not list %s", page)
		}
		for _, target := range links(page) {
			if !exists(target) {
				t.Errorf("%s links to %s, which does not exist", page, target)
			}
		}
	}
}

func TestEveryDocThatTheCodeNamesExists(t *testing.T) {
	named := 0
	for _, name := range projectFiles(t) {
		if name == "tests/contract/links_test.go" {
			continue
		}
		for _, match := range docsPath.FindAllStringSubmatch(rig.Text(rig.Top(), name), -1) {
			named++
			if !exists(match[1]) {
				t.Errorf("%s names %s, which does not exist", name, match[1])
			}
		}
	}
	if named == 0 {
		t.Error("no file names a doc, so the pattern is wrong")
	}
}
