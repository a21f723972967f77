package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/schema"
)

// Read reads the manifest name. It refuses one whose file names would lead
// out of its directory. Errors begin with name.
func Read(fsys fs.FS, name string) (schema.Manifest, error) {
	var m schema.Manifest
	if err := logfile.ReadJSON(fsys, name, &m); err != nil {
		return schema.Manifest{}, err
	}
	if err := check(m); err != nil {
		return schema.Manifest{}, logfile.FileError(name, err)
	}
	return m, nil
}

func check(m schema.Manifest) error {
	entries := slices.Concat(m.Files, m.EarlierFiles)
	switch {
	case m.Event != schema.EventManifest:
		return fmt.Errorf("not a manifest: its event is %q", m.Event)
	case m.Schema != schema.ManifestVersion:
		return fmt.Errorf("its schema is %q and this version reads %q; upgrade jobmon", m.Schema, schema.ManifestVersion)
	case m.JobID == "":
		return errors.New(`it has no "job_id"`)
	case len(entries) > schema.MaxNodes || m.NodesExpected > schema.MaxNodes:
		return fmt.Errorf("it lists more than the limit of %d nodes", schema.MaxNodes)
	}
	// A merge overwrites this file, so it must not be just any file.
	if !isBare(m.MergedSummary) || !strings.HasSuffix(m.MergedSummary, summarySuffix) {
		return fmt.Errorf("merged_summary %q is not a summary's name in the manifest's directory", m.MergedSummary)
	}
	logs := map[string]bool{}
	for _, entry := range entries {
		for _, name := range []string{entry.Log, entry.Summary} {
			if !isBare(name) || name == m.MergedSummary {
				return fmt.Errorf("%q is not the name of a node's file in the manifest's directory", name)
			}
		}
		if logs[entry.Log] {
			return fmt.Errorf("it lists %q twice", entry.Log)
		}
		logs[entry.Log] = true
	}
	return nil
}

func isBare(name string) bool {
	return fs.ValidPath(name) && name != "." && !strings.ContainsAny(name, "/\\\x00")
}
