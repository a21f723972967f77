package logger

import (
	"bytes"
	"compress/lzw"
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"strings"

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

// stampOf names a saved fold, the log as it is now, and the release that saved it.
func stampOf(log fs.FileInfo, packed string) string {
	return fmt.Sprint(version.Number, ",", log.Size(), ",", log.ModTime().UnixNano(), ",", crc32.ChecksumIEEE([]byte(packed)))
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
	w := lzw.NewWriter(&packed, lzw.LSB, 8) // gzip's encoders would add 130 KB to jobmon
	_, _ = w.Write(state)                   // to memory
	_ = w.Close()
	text := base64.StdEncoding.EncodeToString(packed.Bytes())
	return stampOf(log, text) + " " + text
}

// resumeFold is [summary.Replay], but reads no log that is as the last logger left it.
func resumeFold(dir fs.FS, files schema.NodeFiles) (*summary.Fold, error) {
	if log, err := fs.Stat(dir, files.Log); err == nil && log.Size() > longestReplay {
		if fold := savedFold(dir, files.Summary, log); fold != nil {
			return fold, nil
		}
	}
	return summary.Replay(dir, files.Log)
}

func savedFold(dir fs.FS, name string, log fs.FileInfo) *summary.Fold {
	var saved struct {
		State string `json:"resume_state"`
	}
	if logfile.ReadJSON(dir, name, &saved) != nil {
		return nil
	}
	stamp, text, _ := strings.Cut(saved.State, " ")
	if stamp != stampOf(log, text) {
		return nil
	}
	r := lzw.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)), lzw.LSB, 8)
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
