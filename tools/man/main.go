// Man prints the manual page of a command, made from its --help.
//
//	man PROGRAM
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/jobmon/jobmon/tools/internal/help"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: man PROGRAM")
	}
	program := os.Args[1]
	name := filepath.Base(program)
	summary := map[string]string{"jobmon": "measure a batch job on every node", "jobsum": "say what a batch job used"}[name]
	version, err := help.Output(program, "--version")
	if err != nil {
		log.Fatal(err)
	}
	pages, err := help.Pages(program)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf(".TH %s 1 \"\" %q\n.SH NAME\n%s \\- %s\n", strings.ToUpper(name), strings.TrimSpace(version), name, summary)
	section("DESCRIPTION", pages[0].Text)
	for _, page := range pages[1:] {
		section(strings.ToUpper(page.Command), page.Text)
	}
	fmt.Print(".SH SEE ALSO\n.BR jobmon (1),\n.BR jobsum (1),\nand the pages in share/doc/jobmon.\n")
}

func section(title, text string) {
	fmt.Printf(".SH %s\n.nf\n", title)
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`)
	for line := range strings.Lines(text) {
		fmt.Print(`\&`, escape.Replace(line))
	}
	fmt.Println(".fi")
}
