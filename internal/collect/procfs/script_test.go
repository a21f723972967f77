package procfs

import (
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

func TestOnlyAScriptOrModuleIsTakenFromTheArguments(t *testing.T) {
	for line, want := range map[string]string{
		"/usr/bin/python3 /home/a/train.py --token SECRET":            "train.py",
		"python3.12 -u -W ignore -X importtime ./train.py SECRET":     "train.py",
		"python3 -uWignore train.py":                                  "train.py",
		"python -m torch.distributed.run SECRET":                      "torch.distributed.run",
		"python -um http.server":                                      "http.server",
		"python -mpip install SECRET":                                 "pip",
		"python3 /dev/shm/a.py":                                       "a.py",
		"bash -euo pipefail run.sh SECRET":                            "run.sh",
		"perl -w -I SECRET -MPOSIX count.pl":                          "count.pl",
		"ruby -r SECRET a.rb":                                         "a.rb",
		"node --max-old-space-size=4096 --title=SECRET server.js":     "server.js",
		"julia -t 4 --project=SECRET -O3 solve.jl":                    "solve.jl",
		"R --no-echo --no-restore --file=/x/fit.R --args SECRET":      "fit.R",
		"java -Xmx4g -Dkey=SECRET -cp SECRET -jar /x/gatk.jar SECRET": "gatk.jar",

		"python3 -c SECRET":                        "",
		"python3 -cSECRET x.py":                    "",
		"python3 -uc SECRET":                       "",
		"python3 -c pass -m SECRET":                "",
		"python3 - SECRET":                         "",
		"python3 -- - SECRET":                      "",
		"python3 -W SECRET":                        "",
		"python3 -m":                               "",
		"python3 --check-hash-based-pycs SECRET":   "",
		"python3 /dev/stdin SECRET":                "",
		"python3 /dev/fd/63":                       "",
		"python3 token=SECRET":                     "",
		"bash -c SECRET":                           "",
		"bash -ec SECRET":                          "",
		"bash -oc pipefail SECRET":                 "",
		"bash -o pipefail -c SECRET":               "",
		"bash +x -c SECRET":                        "",
		"bash -s SECRET":                           "",
		"bash --rcfile SECRET":                     "",
		"perl -e SECRET":                           "",
		"perl -wne SECRET file":                    "",
		"perl -E SECRET":                           "",
		"ruby -we SECRET":                          "",
		"ruby -We SECRET":                          "",
		"ruby -W0e SECRET":                         "",
		"node -p SECRET":                           "",
		"node --eval=1 SECRET":                     "",
		"node --title SECRET a.js":                 "",
		"julia --eval=1 SECRET":                    "",
		"julia --eva=1 SECRET":                     "",
		"julia -e SECRET":                          "",
		"julia -O SECRET":                          "",
		"R --no-echo -e SECRET":                    "",
		"R --no-echo --args --file=SECRET":         "",
		"java -cp lib Main -jar SECRET":            "",
		"java @SECRET":                             "",
		"node https://example.org/download/SECRET": "",
		"curl SECRET":                              "",
	} {
		argv := strings.Fields(line)
		if got := scriptIn(argv[0][strings.LastIndex(argv[0], "/")+1:], argv); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	if got := scriptIn("python3", []string{"worker:", "SECRET"}); got != "" {
		t.Errorf("a title of the process's own gave %q", got)
	}
}

func TestNodeIsKnownByItsThreadsName(t *testing.T) {
	root := t.TempDir()
	rig.WriteFiles(t, root, map[string]string{"proc/1/cmdline": "/usr/bin/node\x00app.js\x00", "proc/2/cmdline": "firefox\x00SECRET\x00"})
	if got := FS(root).Script(1, "node-MainThread") + " " + FS(root).Script(2, "MainThread"); got != "app.js " {
		t.Errorf("got %q", got)
	}
}

func FuzzScriptIn(f *testing.F) {
	f.Add("python3", "-u\x00a/b.py")
	f.Add("R", "--file=\x00-")
	f.Fuzz(func(t *testing.T, name, args string) {
		if got := scriptIn(name, append([]string{name}, strings.Split(args, "\x00")...)); len(got) > 3*longestScriptName || len(got) > 1 && strings.Contains(got, "/") {
			t.Errorf("%q is no base name", got)
		}
	})
}
