package rig

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

func TestAScriptCanBeRunAsSoonAsItIsWritten(t *testing.T) {
	dir := t.TempDir()
	var tests sync.WaitGroup
	for i := range 8 {
		tests.Go(func() {
			for j := range 40 {
				name := fmt.Sprint(i, "-", j)
				WriteFiles(t, dir, map[string]string{name: "#!/bin/sh\n"})
				if err := exec.Command(filepath.Join(dir, name)).Run(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	tests.Wait()
}
