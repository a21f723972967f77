package main

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/tools/internal/help"
)

func TestFlagsAreListedOnceWithTheirVariables(t *testing.T) {
	const dir = "      --dir DIR   write in DIR,\n                  made if missing [$X_DIR]\n"
	commands := []command{
		parseHelp(help.Page{Command: "x", Text: "Does x.\n\nFlags:\n" + dir + "  -h, --help      help for x\n\nUse \"x [command] --help\".\n"}),
		parseHelp(help.Page{Command: "x y", Text: "Does y.\n\nFlags:\n  -o, --output FILE   a|b or *\n\nGlobal Flags:\n" + dir}),
	}
	var page bytes.Buffer
	writeProgram(&page, commands)
	writeVariables(&page, commands)
	const want = "\n## x\n\n```text\nDoes x.\n```\n" +
		"\n[Shared flags](#shared-flags-of-x): `--dir`.\n" +
		"\n### x y\n\n```text\nDoes y.\n```\n" +
		"\n| Flag | Meaning |\n|---|---|\n| `-o, --output FILE` | a\\|b or \\* |\n" +
		"\n[Shared flags](#shared-flags-of-x): `--dir`.\n" +
		"\n### Shared flags of x\n" +
		"\n| Flag | Meaning |\n|---|---|\n| `--dir DIR` | write in DIR, made if missing [\\$X_DIR] |\n" +
		"\n## Variables\n\nA flag overrides its variable. For a flag that takes no value, set the variable to `1`.\n" +
		"\n| Variable | Default of |\n|---|---|\n| `X_DIR` | `x --dir` |\n"
	if diff := cmp.Diff(want, page.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
