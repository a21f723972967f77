// Man prints the manual page of a command, made from its --help.
//
//	man PROGRAM
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: man PROGRAM")
	}
	program := os.Args[1]
	name := filepath.Base(program)
	summary := map[string]string{"jobmon": "measure a batch job on every node", "jobsum": "say what a batch job used"}[name]
	fmt.Printf(".TH %s 1 \"\" %q\n.SH NAME\n%s \\- %s\n", strings.ToUpper(name), strings.TrimSpace(output(program, "--version")), name, summary)
	section("DESCRIPTION", output(program, "--help"))
	// Shell completion lists the commands, each with a tab and its purpose.
	for line := range strings.Lines(output(program, "__complete", "")) {
		if command, _, listed := strings.Cut(line, "\t"); listed && command != "help" {
			section(strings.ToUpper(name+" "+command), output(program, command, "--help"))
		}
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

func output(program string, args ...string) string {
	text, err := exec.Command(program, args...).Output()
	if err != nil {
		log.Fatalf("%s %s: %v", program, strings.Join(args, " "), err)
	}
	return string(text)
}
