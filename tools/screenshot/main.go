// Screenshot turns a terminal's text, with its colours, into an SVG picture.
// picture.sh beside it makes the README's.
//
//	tmux capture-pane -e -p | go run ./tools/screenshot [-light] >picture.svg
package main

import (
	"flag"
	"fmt"
	"html"
	"io"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"
)

const cellWidth, lineHeight, margin = 9, 19, 16

type pen struct {
	bold, faint bool
	colour      string
}

// A run is neighbouring letters in one pen: text, or blocks of one height.
type run struct {
	pen
	column, width int
	text          string
	eighths       int
}

func main() {
	light := flag.Bool("light", false, "draw dark text on white")
	flag.Parse()
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	paper, ink := "#16181d", "#d8dce3"
	if *light {
		paper, ink = "#ffffff", "#1f2328"
	}
	var body strings.Builder
	var current pen
	lines, columns := strings.Split(strings.TrimRight(string(text), " \n"), "\n"), 0
	for row, line := range lines {
		for _, r := range runsOf(line, &current) {
			body.WriteString(r.svg(row))
			columns = max(columns, r.column+r.width)
		}
	}
	fmt.Printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" fill="%s" role="img" aria-label="A job in a terminal"
 font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace" font-size="15">
<style>text{white-space:pre}</style>
<rect width="100%%" height="100%%" rx="8" fill="%s"/>
%s</svg>
`, columns*cellWidth+2*margin, len(lines)*lineHeight+2*margin, ink, paper, body.String())
}

func runsOf(line string, current *pen) (runs []run) {
	for column := 0; line != ""; {
		if rest, ok := strings.CutPrefix(line, "\x1b["); ok {
			var codes string
			codes, line, _ = strings.Cut(rest, "m")
			current.apply(strings.Split(codes, ";"))
			continue
		}
		next := run{pen: *current, column: column}
		next.text, line, next.width, _ = uniseg.FirstGraphemeClusterInString(line, -1)
		next.eighths = slices.Index(strings.Split("▁▂▃▄▅▆▇█", ""), next.text) + 1
		if last := len(runs) - 1; last >= 0 && runs[last].pen == next.pen && runs[last].eighths == next.eighths {
			runs[last].text, runs[last].width = runs[last].text+next.text, runs[last].width+next.width
		} else {
			runs = append(runs, next)
		}
		column += next.width
	}
	return runs
}

// apply knows what jobsum writes: bold, faint and the colours of the 6x6x6 cube.
func (p *pen) apply(codes []string) {
	for ; len(codes) > 0; codes = codes[1:] {
		switch codes[0] {
		case "", "0":
			*p = pen{}
		case "1":
			p.bold = true
		case "2":
			p.faint = true
		case "39":
			p.colour = ""
		case "38":
			if len(codes) < 3 {
				return
			}
			number, _ := strconv.Atoi(codes[2])
			cube, levels := min(max(number-16, 0), 215), [...]int{0, 95, 135, 175, 215, 255}
			p.colour, codes = fmt.Sprintf("#%02x%02x%02x", levels[cube/36], levels[cube/6%6], levels[cube%6]), codes[2:]
		}
	}
}

// svg draws blocks as rectangles, as terminals do, so that no font can leave seams.
func (r run) svg(row int) string {
	x, bottom, looks := margin+r.column*cellWidth, margin+(row+1)*lineHeight, ""
	if r.colour != "" {
		looks += ` fill="` + r.colour + `"`
	}
	if r.faint {
		looks += ` opacity=".62"`
	}
	if r.eighths > 0 {
		height := r.eighths * lineHeight / 8
		return fmt.Sprintf(`<rect x="%d" y="%d" width="%d" height="%d"%s/>`+"\n", x, bottom-height, r.width*cellWidth, height, looks)
	}
	if strings.TrimSpace(r.text) == "" {
		return ""
	}
	if r.bold {
		looks += ` font-weight="bold"`
	}
	return fmt.Sprintf(`<text x="%d" y="%d" textLength="%d"%s>%s</text>`+"\n", x, bottom-4, r.width*cellWidth, looks, html.EscapeString(r.text))
}
