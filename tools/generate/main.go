// Generate writes the JSON Schemas and the reference of keys from the types of
// package schema and their comments, the reference of metrics from their table,
// and that of commands from the programs' help. Run it at the top of the repository.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run() error {
	files, err := generate(".")
	if err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(name, text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// generate returns the text of each generated file, by its path below top.
func generate(top string) (map[string][]byte, error) {
	c, err := readCatalogue(filepath.Join(top, "schema"))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"docs/reference/keys.md": c.reference(), "docs/reference/metrics.md": metricsPage()}
	if files["docs/reference/commands.md"], err = commandsPage(top); err != nil {
		return nil, err
	}
	for _, f := range fileKinds() {
		if files["schema/"+f.schemaName], err = c.jsonSchema(f); err != nil {
			return nil, err
		}
	}
	return files, nil
}
