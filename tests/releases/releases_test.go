// Package releases keeps files that each release wrote on the test cluster.
// Every later release must read them, whole, to the same values.
package releases

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/jobmon/jobmon/internal/base/version"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestEveryReleasesFilesAreRead(t *testing.T) {
	if _, err := os.Stat("testdata/" + version.Number); err != nil {
		t.Errorf("no files of this release are kept: %v", err)
	}
	manifests, _ := filepath.Glob("testdata/*/*/*.manifest.json")
	if manifests == nil {
		t.Error("no manifest is kept")
	}
	for _, path := range manifests {
		dir, name := filepath.Split(path)
		t.Run(dir, func(t *testing.T) {
			fsys := os.DirFS(dir)
			m, err := manifest.Read(fsys, name)
			rig.Must(t, err)
			fromLogs, logErrors := summary.FromLogs(fsys, m)
			fromSummaries, summaryErrors := summary.FromSummaries(fsys, m)
			if logErrors != nil || summaryErrors != nil {
				t.Error(logErrors, summaryErrors)
			}
			keeps(t, rig.Text(dir, "shown.json"), fromLogs)
			if saved := rig.Text(dir, m.MergedSummary); saved != "" {
				keeps(t, saved, fromSummaries)
				read, err := summary.ReadMerged(fsys, m.MergedSummary)
				rig.Must(t, err)
				keeps(t, saved, read)
			}
		})
	}
}

// keeps fails the test unless now has all that the JSON then had. It may have more.
func keeps(t *testing.T, then string, now any) {
	t.Helper()
	text, err := json.Marshal(now)
	rig.Must(t, err)
	compare(t, "", rig.Decode[any](t, then), rig.Decode[any](t, string(text)))
}

func compare(t *testing.T, path string, then, now any) {
	t.Helper()
	nowObject, _ := now.(map[string]any)
	nowList, _ := now.([]any)
	if object, ok := then.(map[string]any); ok {
		for key, value := range object {
			if key != "notes" { // prose may be reworded
				compare(t, path+"."+key, value, nowObject[key])
			}
		}
	} else if list, ok := then.([]any); ok && nowList != nil && len(list) == len(nowList) {
		for i, value := range list {
			compare(t, fmt.Sprintf("%s[%d]", path, i), value, nowList[i])
		}
	} else if !reflect.DeepEqual(then, now) {
		t.Errorf("%s was %v and is now %v", path, then, now)
	}
}
