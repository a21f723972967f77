package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
)

//go:embed *.html
var layouts embed.FS

//go:embed style.css
var style string

// Style returns the style sheet, for other pages that are to look the same.
func Style() string { return style }

// Policy returns the Content-Security-Policy of a page that has Style in a
// <style>, and script, unless that is empty, in a <script>. It allows nothing else.
func Policy(script string) string {
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + hashOf(style)
	if script != "" {
		policy += "; connect-src 'self'; script-src " + hashOf(script)
	}
	return policy
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func parseLayout() (*template.Template, error) {
	return template.New("page.html").Funcs(template.FuncMap{"text": text}).ParseFS(layouts, "*.html")
}
