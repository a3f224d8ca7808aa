package console

import (
	"cmp"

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

// titleOf returns the title of a turn's chat, or else its id.
func (c *Console) titleOf(v visit, turnID string) (string, error) {
	t, err := c.config.Queries.Calls.LoadTurn(v.Context(), v.who, turnID)
	if err != nil {
		return "", err
	}
	title, err := c.config.Queries.Calls.ChatTitle(v.Context(), turnID, t.Opened)
	return cmp.Or(title, t.Opened.Chat), err
}
