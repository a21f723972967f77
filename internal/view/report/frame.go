package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/jobmon/jobmon/internal/base/version"
)

//go:embed *.html
var layouts embed.FS

//go:embed style.css
var style string

//go:embed explore.js
var exploreScript string

// A Frame is what every page has around its <main>. All of it is in the page, so a page is one file.
type Frame struct {
	Title string
	// Home, unless empty, links to the list of all jobs.
	Home string
	// Style is added to the style sheet that all pages share.
	Style string
	// Scripts are trusted, and are run as modules.
	Scripts []string
	// Served lets the scripts and forms reach the page's origin.
	Served bool
}

// Write writes a whole page. main is the HTML inside its <main>.
func (f Frame) Write(w io.Writer, main template.HTML) error {
	layout, err := template.ParseFS(layouts, "frame.html")
	if err != nil {
		return err
	}
	var scripts []template.JS
	for _, script := range f.Scripts {
		scripts = append(scripts, template.JS(script))
	}
	return layout.Execute(w, struct {
		Frame
		Policy, Version string
		CSS             template.CSS
		JS              []template.JS
		Main            template.HTML
	}{f, f.policy(), version.Number, template.CSS(style + f.Style), scripts, main})
}

// policy is a Content-Security-Policy that allows only what the frame holds.
func (f Frame) policy() string {
	policy := "default-src 'none'; base-uri 'none'; style-src" + hashOf(style+f.Style)
	if len(f.Scripts) > 0 {
		policy += "; script-src"
	}
	for _, script := range f.Scripts {
		policy += hashOf(script)
	}
	if f.Served {
		return policy + "; connect-src 'self'; form-action 'self'"
	}
	return policy + "; form-action 'none'"
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return " 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// execute returns what one of the layouts makes of data.
func execute(name string, data any) (template.HTML, error) {
	layout, err := template.New(name).Funcs(template.FuncMap{"text": text, "grouped": Grouped}).ParseFS(layouts, "*.html")
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = layout.Execute(&out, data)
	return template.HTML(out.String()), err
}
