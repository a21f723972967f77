package progress

import (
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/jobmon/jobmon/internal/job/work"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestABarAppearsAfterASecondAndLeavesNoTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		bar := Start(&screen, 26, Delay)
		expect := func(after time.Duration, want string) {
			t.Helper()
			time.Sleep(after)
			bar.mu.Lock()
			defer bar.mu.Unlock()
			if screen.String() != want {
				t.Errorf("the screen got %q, want %q", screen.String(), want)
			}
			screen.Reset()
		}
		bar.Stage("Packing")
		bar.Work().Expect(2 * work.JobSize)
		bar.Work().Done(work.JobSize)
		expect(999*time.Millisecond, "")
		expect(2*time.Millisecond, clearLine+"Packing [#####.....]  50%")

		m := schema.Manifest{Files: []schema.NodeFiles{{Log: "a"}, {Log: "b"}}}
		half := &fstest.MapFile{Data: make([]byte, 100)}
		task := bar.Work().Task(work.JobSize)
		fsys := task.Reading(fstest.MapFS{"a": half, "b.gz": half}, m)
		_, err := fs.ReadFile(fsys, "a")
		rig.Must(t, err)
		expect(redraw, clearLine+"Packing [#######...]  75%")
		if file, _ := fsys.Open("a"); file.(io.Seeker) == nil {
			t.Error("a watched log cannot be sought in")
		}
		task.Finish()
		bar.Aside(func() { screen.WriteString("a note\n") })
		expect(redraw, clearLine+"a note\n"+clearLine+"Packing [##########] 100%")
		bar.Stage("Looking")
		expect(redraw, clearLine+"Looking ...")
		bar.Stop()
		expect(time.Minute, clearLine)
	})
}

func TestQuickWorkGetsNoBar(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		Start(&screen, 80, Delay).Stop()
		if time.Sleep(time.Minute); screen.Len() > 0 {
			t.Errorf("the screen got %q", screen.String())
		}
	})
}
