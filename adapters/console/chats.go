package console

import (
	"cmp"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// chatsAPage is small because each chat's title is read from its turn.
const chatsAPage = 20

var errNoChat = onceward.Refuse(onceward.CodeNotFound, "no such conversation")

type chatsPage struct {
	Chats []chat
	Pages pages
}

// chat is a conversation, with its newest call.
type chat struct {
	api.CallSummary
	Title string
}

type chatPage struct {
	ID, Title string
	Calls     []entry
	Pages     pages
	MayStop   bool
}

// ownPageOnly keeps a key from a page that is about one user, since chat ids are only unique within a user.
func ownPageOnly(load func(visit) (page, error)) func(visit) (page, error) {
	return func(v visit) (page, error) {
		if !v.who.InBrowser {
			return page{}, onceward.Refuse(onceward.CodeForbidden, "this page is for a user's own sign-in, not a key's")
		}
		return load(v)
	}
}

func (c *Console) chats(v visit) (page, error) {
	newest, err := c.calls.Chats(v.Context(), v.who, v.who.User, api.Paging{Cursor: v.FormValue("cursor"), Limit: chatsAPage})
	if err != nil {
		return page{}, err
	}
	var body chatsPage
	for _, call := range newest.Items {
		title, err := c.titleOf(v, call.Turn)
		if err != nil {
			return page{}, err
		}
		body.Chats = append(body.Chats, chat{call, title})
	}
	body.Pages, err = pagesOf(v, newest)
	return page{template: "chats", Title: "Conversations", Body: body}, err
}

func (c *Console) chat(v visit) (page, error) {
	body := chatPage{ID: v.PathValue("id")}
	calls, err := c.config.Queries.CallLists.List(v.Context(), v.who, api.CallFilter{Chat: body.ID}, v.paging())
	if err != nil {
		return page{}, err
	}
	if body.Pages, err = pagesOf(v, calls); err != nil || len(calls.Items) == 0 {
		return page{}, cmp.Or(err, errNoChat)
	}
	if body.Title, err = c.titleOf(v, calls.Items[0].Turn); err != nil {
		return page{}, err
	}
	body.Calls = entriesOf(calls.Items)
	body.MayStop = slices.ContainsFunc(body.Calls, func(e entry) bool { return e.MayStop })
	return page{template: "chat", Title: api.Visible(body.Title), Body: body}, nil
}

// titleOf returns the title of a turn's chat, or else its id.
func (c *Console) titleOf(v visit, turnID string) (string, error) {
	t, err := c.config.Queries.Calls.LoadTurn(v.Context(), v.who, turnID)
	if err != nil {
		return "", err
	}
	title, err := c.config.Queries.Calls.ChatTitle(v.Context(), turnID, t.Opened)
	return cmp.Or(title, t.Opened.Chat), err
}
