package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/quota"
)

// afterHeader marks a request that the script makes from a page that it has shown, and holds the log position that the page shows.
const afterHeader = "Onceward-After"

// longestWait is how stale a page can get in what is not an event, such as presence and ages.
const longestWait = 3 * time.Second

// resultCopies is how many times over a result is in memory while its page is drawn.
const resultCopies = 16

// setback is the news that an action did not have the effect that the visitor wanted. It is a whole sentence.
type setback string

func (s setback) Error() string { return string(s) }

// visit is a request, and who made it.
type visit struct {
	*http.Request
	who    access.Caller
	share  *quota.Share
	ticket *admission.Ticket
}

// May reports whether to offer an action. The use case checks again when it is taken.
func (v visit) May(action access.Action) bool { return v.who.May(action) == nil }

func (v visit) isByScript() bool { return v.Header.Get(afterHeader) != "" }

// signedIn adds a route that only a signed-in browser reaches.
func (c *Console) signedIn(pattern string, handler func(http.ResponseWriter, visit) error) {
	c.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		who, err := c.identify(r)
		var ticket *admission.Ticket
		if err == nil {
			ticket, err = c.config.Admission.Admit(r.Context(), who.Principal, laneOf(r), 0)
		}
		defer ticket.Close()
		if err == nil && r.Method == http.MethodGet {
			ticket.ChargeAllTime()
			// The change may be that the sign-in has ended.
			err = cmp.Or(c.awaitChange(r, ticket), c.config.Auth.Recheck(who))
		}
		v := visit{r, who, c.config.Quota.Open(resultCopies), ticket}
		defer v.share.Close()
		if err == nil {
			err = handler(v.share.Writer(w), v)
		}
		if err != nil {
			c.refuse(w, v, err)
		}
	})
}

// laneOf keeps a press of Stop or Skip clear of the pages that are being drawn.
func laneOf(r *http.Request) admission.Lane {
	if r.Method == http.MethodGet {
		return admission.Ordinary
	}
	return admission.Control
}

// awaitChange holds a script's request until the log has passed what its page shows. Positions are the same on every node.
func (c *Console) awaitChange(r *http.Request, ticket *admission.Ticket) error {
	after, err := strconv.ParseInt(r.Header.Get(afterHeader), 10, 64)
	if err != nil {
		return nil //nolint:nilerr // the request is not a script's, and does not wait
	}
	ctx, cancel := context.WithTimeout(r.Context(), longestWait)
	defer cancel()
	go func() {
		select {
		case <-c.config.Draining:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ticket.Park(r.Context(), 1, func() error {
		_ = c.config.Feed.Await(ctx, events.Position(after)) // the page is drawn either way
		return c.config.Auth.CatchUp(r.Context())
	})
}

// page adds a route that draws a page.
func (c *Console) page(pattern string, load func(visit) (page, error)) {
	c.signedIn(pattern, func(w http.ResponseWriter, v visit) error {
		position := c.config.Feed.Position() // before reading, so that no change falls between two drawings
		p, err := load(v)
		if errors.Is(err, errPastTheEnd) {
			http.Redirect(w, v.Request, v.first(), http.StatusSeeOther)
			return nil
		} else if err != nil {
			return err
		}
		if !p.Printing {
			p.Position = position
		}
		c.draw(w, v, cmp.Or(p.status, http.StatusOK), p)
		return nil
	})
}

// action adds a route that changes something, and says in a sentence what came of it.
func (c *Console) action(pattern string, act func(visit) (string, error)) {
	c.signedIn(pattern, func(w http.ResponseWriter, v visit) error {
		said, err := act(v)
		if news, failed := errors.AsType[setback](err); failed {
			c.tell(w, v, http.StatusConflict, "That did not work", string(news))
			return nil
		} else if err != nil {
			return err
		}
		c.tell(w, v, http.StatusOK, "Done", said)
		return nil
	})
}

func (c *Console) refuse(w http.ResponseWriter, v visit, err error) {
	refusal, status := commands.RefusalOf(err), httpapi.StatusOf(err)
	if refusal.Code == onceward.CodeInternal && v.Context().Err() == nil {
		c.config.Log.Error().Err(err).Str("route", v.Pattern).Msg("a request to the console failed")
	}
	if refusal.Code == onceward.CodeUnauthenticated {
		c.askForKey(w, v.Request)
		return
	}
	title := cmp.Or(map[int]string{
		http.StatusBadRequest: "The address or form has a mistake", http.StatusForbidden: "This sign-in may not do that", http.StatusNotFound: "Not found",
	}[status], "That did not work")
	c.tell(w, v, status, title, sentence(refusal.Message))
}

// tell answers with one sentence: bare for the script, which shows it in place, and otherwise as a page.
func (c *Console) tell(w http.ResponseWriter, v visit, status int, title, said string) {
	said = api.Visible(said) // it can name a device
	if !v.isByScript() {
		c.draw(w, v, status, page{template: "notice", Title: title, Body: said, Still: true})
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	send(w, status, []byte(said))
}
