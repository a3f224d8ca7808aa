package console

import (
	"bytes"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
)

// writeTimeout is how long a browser may take to accept an answer.
const writeTimeout = time.Minute

// page is what a route hands to the layout.
type page struct {
	template string
	// status is that of the answer. Zero means 200.
	status int
	Title  string
	// Body is the data of the page's own template.
	Body any
	// Still is set on a page that is not kept up to date.
	Still bool
	// Printing is set on a page that shows live output. That is not in the log, so the page is drawn again without waiting for it.
	Printing bool
	Position events.Position
}

// frame is the data of the layout.
type frame struct {
	page
	Who      access.Caller
	Sections []section
	// Waiting counts the calls that await approval, up to maxBadge.
	Waiting int
}

// maxBadge is the count of waiting approvals that is shown as "99+".
const maxBadge = 100

// section is an entry of the navigation.
type section struct {
	Name, Path string
	Current    bool
	// HasBadge is set on the section that counts the waiting approvals.
	HasBadge bool
	needs    access.Action
}

func sectionsFor(v visit) (offered []section) {
	all := []section{
		{Name: "Overview", Path: "/", needs: access.Audit},
		{Name: "Approvals", Path: "/approvals", HasBadge: true, needs: access.Read},
		{Name: "Calls", Path: "/calls", needs: access.Read},
		{Name: "Devices", Path: "/devices", needs: access.Read},
		{Name: "Slots", Path: "/slots", needs: access.Audit},
		{Name: "Projections", Path: "/projections", needs: access.Audit},
	}
	if v.who.InBrowser {
		all = []section{
			{Name: "Now", Path: "/", HasBadge: true, needs: access.Read},
			{Name: "Chats", Path: "/chats", needs: access.Read},
			{Name: "Computers", Path: "/devices", needs: access.Read},
			{Name: "Agents", Path: "/agents", needs: access.ManageKeys},
			{Name: "Answers", Path: "/approvals/remembered", needs: access.ReviewGrants},
		}
	}
	here := v.URL.Path
	if here == conversationPath {
		here = "/calls"
	}
	for _, s := range all {
		if s.Current = here == s.Path || strings.HasPrefix(here, s.Path+"/"); v.May(s.needs) {
			offered = append(offered, s)
		}
	}
	return offered
}

// draw sends a page whole, or not at all.
func (c *Console) draw(w http.ResponseWriter, v visit, status int, p page) {
	f := frame{page: p, Who: v.who, Sections: sectionsFor(v)}
	if v.May(access.Read) {
		f.Waiting = c.config.Queries.Calls.CountApprovals(v.who, maxBadge)
	}
	var html bytes.Buffer
	if err := c.pages[p.template].Execute(&html, f); err != nil {
		c.config.Log.Error().Err(err).Str("page", p.template).Msg("the console could not draw a page")
		http.Error(w, "The page could not be drawn. The server's log says why.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	send(w, status, html.Bytes())
}

// send drops its errors: they mean that the browser has gone.
func send(w http.ResponseWriter, status int, body []byte) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// parsePages joins each file of templates/pages with the layout and the parts that pages share.
func parsePages(now func() onceward.Instant) map[string]*template.Template {
	shared := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"visible":  api.Visible,
		"segment":  url.PathEscape,
		"words":    words,
		"sentence": sentence,
		"duration": duration,
		"count":    count,
		"plural":   plural,
		"bytes":    func(n int) string { return humanize.IBytes(uint64(n)) },
		"size":     func(n int64) string { return humanize.IBytes(uint64(n)) },
		"relative": func(t time.Time) string { return relative(t, now().Time()) },
	}).ParseFS(files, "templates/*.html"))
	names, _ := fs.Glob(files, "templates/pages/*.html") // it fails only on a bad pattern
	pages := make(map[string]*template.Template, len(names))
	for _, name := range names {
		pages[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
	}
	return pages
}

// words spells a name of the API, such as not_started, for people.
func words(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") }

// sentence turns the message of a refusal into a sentence.
func sentence(message string) string { return capitalised(message) + "." }

func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

func count(n int64) string { return humanize.Comma(n) }

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(int64(n)) + " " + noun
}

// duration rounds to what a person reads at a glance, which is within 2%.
func duration(m onceward.Millis) string {
	switch {
	case m < onceward.Second:
		return fmt.Sprintf("%d ms", m)
	case m < 10*onceward.Second:
		return humanize.FtoaWithDigits(m.Duration().Seconds(), 2) + " s"
	case m < onceward.Minute:
		return humanize.FtoaWithDigits(m.Duration().Seconds(), 1) + " s"
	case m < onceward.Hour:
		return strings.TrimSuffix(fmt.Sprintf("%d min %d s", m/onceward.Minute, m%onceward.Minute/onceward.Second), " 0 s")
	default:
		return strings.TrimSuffix(fmt.Sprintf("%d h %d min", m/onceward.Hour, m%onceward.Hour/onceward.Minute), " 0 min")
	}
}

func relative(t, now time.Time) string { return humanize.RelTime(t, now, "ago", "from now") }
