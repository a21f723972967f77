package logger

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/gzip"

	"github.com/jobmon/jobmon/internal/base/snapshot"
	"github.com/jobmon/jobmon/internal/base/version"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// A region goes on with the fold of those before it. Reading their log again would make a loop of
// regions quadratic, so a logger that leaves a long log saves its fold in the node summary.
const (
	longestReplay = 256 << 10
	largestState  = 64 << 20 // unpacked
)

// stampOf names a log as it is now, and the release whose fold goes with it.
func stampOf(log fs.FileInfo) string {
	return fmt.Sprint(version.Number, " ", log.Size(), " ", log.ModTime().UnixNano())
}

// saveFold returns a summary's resume_state for a log that has been closed; "" if it needs none.
func saveFold(fold *summary.Fold, logPath string) string {
	log, err := os.Stat(logPath)
	if err != nil || log.Size() <= longestReplay {
		return ""
	}
	state, err := snapshot.Encode(fold)
	if err != nil {
		return ""
	}
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.StatelessCompression) // the level is valid, and takes the least memory
	w.Name = stampOf(log)
	_, _ = w.Write(state) // to memory
	_ = w.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

// resumeFold is [summary.Replay], but reads no log that is as the last logger left it.
func resumeFold(dir fs.FS, files schema.NodeFiles) (*summary.Fold, error) {
	if log, err := fs.Stat(dir, files.Log); err == nil && log.Size() > longestReplay {
		if fold := savedFold(dir, files.Summary, stampOf(log)); fold != nil {
			return fold, nil
		}
	}
	return summary.Replay(dir, files.Log)
}

func savedFold(dir fs.FS, name, stamp string) *summary.Fold {
	var saved struct {
		State []byte `json:"resume_state"`
	}
	if logfile.ReadJSON(dir, name, &saved) != nil {
		return nil
	}
	r, err := gzip.NewReader(bytes.NewReader(saved.State))
	if err != nil || r.Name != stamp {
		return nil
	}
	state, err := io.ReadAll(io.LimitReader(r, largestState))
	if err != nil {
		return nil
	}
	fold, err := snapshot.Decode[summary.Fold](state)
	if err != nil {
		return nil
	}
	return fold
}
