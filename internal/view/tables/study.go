package tables

import (
	"github.com/jobmon/jobmon/internal/job/compare"
	"github.com/jobmon/jobmon/internal/view/text"
)

// Study puts a scaling study on a page.
func Study(page *text.Page, s compare.Study) {
	titles, rows := s.Table()
	columns := make([]text.Column, len(titles))
	for i, title := range titles {
		columns[i] = text.Column{Title: title, Clip: i == 1, Right: i > 1 && i < len(titles)-1}
	}
	page.Heading(s.Title())
	page.Blank()
	page.Table(columns, rows)
	page.Blank()
	page.Line(s.Conclusion())
	causes(page, s.Slowest)
	page.Blank()
	for _, note := range s.Notes {
		page.Line(note)
	}
}

func causes(page *text.Page, slowest *compare.Slowest) {
	if slowest == nil {
		return
	}
	page.Blank()
	page.Line(slowest.Heading())
	for _, cause := range slowest.Causes {
		page.Line("- " + cause.Message)
	}
}
