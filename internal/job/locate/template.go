package locate

import (
	"regexp"
	"strings"

	"github.com/jobmon/jobmon/manifest"
)

func placeholders() *regexp.Regexp {
	return regexp.MustCompile(`\{(user|project|jobid|arrayid|date)\}`)
}

func forUser(template, user string) string {
	if user == "" {
		return template
	}
	return strings.ReplaceAll(template, "{user}", manifest.Safe(user))
}

// Dirs returns the directories that jobmon's --dir could have meant for user, or
// for anyone if user is empty.
func Dirs(template, user string) []string {
	refresh(Top(template, user))
	template, placeholder := forUser(template, user), placeholders()
	if !placeholder.MatchString(template) {
		return []string{template}
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(template)
	return glob(placeholder.ReplaceAllString(literal, "*"))
}

// Top returns the directory that holds all that [Dirs] can ever give.
func Top(template, user string) string {
	template = forUser(template, user)
	if at := placeholders().FindStringIndex(template); at != nil {
		return dirOf(template[:at[0]] + "x")
	}
	return template
}
