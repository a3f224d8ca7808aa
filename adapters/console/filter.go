package console

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/internal/timetext"
)

// filterForm is the form above a list of calls, as the page's address fills it in.
type filterForm struct {
	api.CallFilter
	// Path is the address of the list.
	Path string
	// Problem says why the filter was refused.
	Problem   string
	ShowsUser bool
}

// filterField is one input of the form. With Options it is a menu.
type filterField struct {
	Label, Name, Value string
	Options            []string
}

// filterOf reads the visit's filter. A time can be written as on the command line, and is in UTC unless it has a zone.
func (c *Console) filterOf(v visit) (form filterForm, err error) {
	query := url.Values{}
	for name, values := range v.URL.Query() {
		query.Set(name, strings.TrimSpace(values[0]))
	}
	for _, name := range []string{"since", "until"} {
		if at, err := timetext.Parse(query.Get(name), c.config.Clock.Now().Time().UTC()); err == nil {
			query.Set(name, at.Format(time.RFC3339Nano))
		}
	}
	form = filterForm{Path: v.URL.Path, ShowsUser: !v.who.InBrowser}
	form.CallFilter, err = api.ParseCallFilter(query)
	if err == nil && !form.Until.IsZero() && !form.Since.Before(form.Until) {
		err = onceward.Refuse(onceward.CodeInvalid, "the period must begin before it ends")
	}
	return form, err
}

// explain keeps the form on the page, with the reason, if err refuses what it holds. It returns any other error.
func (f *filterForm) explain(p *page, err error) error {
	if onceward.CodeOf(err) != onceward.CodeInvalid {
		return err
	}
	f.Problem, p.status, p.Still = sentence(commands.RefusalOf(err).Message), http.StatusBadRequest, true
	return nil
}

// IsSet reports whether the filter leaves any call out.
func (f filterForm) IsSet() bool { return f.CallFilter != api.CallFilter{} }

// At returns the address of another list with the same filter.
func (f filterForm) At(path string) string { return addressOf(path, f.CallFilter) }

func addressOf(path string, filter api.CallFilter) string {
	return (&url.URL{Path: path, RawQuery: filter.Query().Encode()}).String()
}

// Usual returns the fields that are always in sight.
func (f filterForm) Usual() (fields []filterField) {
	if f.ShowsUser {
		fields = append(fields, filterField{"User", "user", f.User, nil})
	}
	return append(fields,
		filterField{"Device, by name or id", "device", f.Device, nil}, filterField{"Chat", "chat", f.Chat, nil},
		filterField{"Tool", "tool", f.Tool, nil}, menu("Result", "result", f.Result, outcomes()...))
}

// Further returns the fields that are folded away unless one is in use.
func (f filterForm) Further() []filterField {
	return []filterField{
		{"Call id", "id", f.ID, nil}, {"Turn", "turn", f.Turn, nil}, {"Slot", "slot", f.Slot, nil},
		menu("State", "state", f.State, onceward.AwaitingApproval, onceward.Queued, onceward.Offered, onceward.HandedOver, onceward.Running, onceward.Settled),
		menu("First settled as", "outcome", f.Outcome, outcomes()...), menu("Reason", "reason", f.Reason, onceward.Reasons()...),
	}
}

// UsesFurther reports whether the folded part of the form is in use.
func (f filterForm) UsesFurther() bool {
	return f.Unconfirmed || slices.ContainsFunc(f.Further(), func(field filterField) bool { return field.Value != "" })
}

// Period returns the two ends of the period, each in RFC 3339 or empty.
func (f filterForm) Period() []filterField {
	query := f.Query()
	return []filterField{{"From", "since", query.Get("since"), nil}, {"Until", "until", query.Get("until"), nil}}
}

func menu[T ~string](label, name string, value T, options ...T) filterField {
	field := filterField{Label: label, Name: name, Value: string(value)}
	for _, option := range options {
		field.Options = append(field.Options, string(option))
	}
	return field
}

func outcomes() []onceward.Outcome {
	return []onceward.Outcome{onceward.Succeeded, onceward.Failed, onceward.NotStarted, onceward.OutcomeUnknown}
}
