package console

import (
	"cmp"
	"strings"

	"github.com/onceward/onceward/api"
)

const conversationPath = "/conversation"

type conversationPage struct {
	Title  string
	Chats  []chatPart
	Filter filterForm
	Pages  pages
	// IsOwnChat is set on the page of one of a user's own chats, which has no form and can stop the chat.
	IsOwnChat bool
}

// chatPart is consecutive calls of one chat.
type chatPart struct {
	Title string
	Calls []toldCall
}

// toldCall is a call as one step of a conversation.
type toldCall struct {
	entry
	Told  api.ConversationCall
	Lines []line
}

// Confinement says whether the call ran in a sandbox. It is empty unless the call is known to have run.
func (t toldCall) Confinement() string { return confinement(t.Told.Confined) }

func confinement(confined *bool) string {
	switch {
	case confined == nil:
		return ""
	case *confined:
		return "in a sandbox"
	default:
		return "unconfined"
	}
}

// Detail is the result's line without the outcome, which the call's pill shows.
func (t toldCall) Detail() string {
	_, detail, _ := strings.Cut(t.Told.ResultLine, ": ")
	return detail
}

func (c *Console) conversation(v visit) (page, error) {
	form, err := c.filterOf(v)
	body := &conversationPage{Title: "Conversations", Filter: form}
	if err == nil {
		err = c.tellCalls(v, body)
	}
	p := page{template: "conversation", Title: api.Visible(body.Title), Body: body}
	err = body.Filter.explain(&p, err)
	return p, err
}

func (c *Console) ownChat(v visit) (page, error) {
	body := &conversationPage{Filter: filterForm{CallFilter: api.CallFilter{Chat: v.PathValue("id")}}, IsOwnChat: true}
	if err := c.tellCalls(v, body); err != nil || len(body.Chats) == 0 {
		return page{}, cmp.Or(err, errNoChat)
	}
	return page{template: "conversation", Title: api.Visible(body.Title), Body: body}, nil
}

// tellCalls adds the page of the calls that its filter selects.
func (c *Console) tellCalls(v visit, body *conversationPage) error {
	filter := body.Filter.CallFilter
	calls, err := c.config.Queries.CallLists.Conversation(v.Context(), v.who, filter, v.paging())
	if err != nil {
		return err
	}
	for i, call := range calls.Items {
		if i == 0 || call.ChatID != calls.Items[i-1].ChatID || call.User != calls.Items[i-1].User {
			body.Chats = append(body.Chats, chatPart{Title: call.ChatID})
		}
		part := &body.Chats[len(body.Chats)-1]
		part.Title = cmp.Or(call.ChatTitle, part.Title)
		part.Calls = append(part.Calls, toldCall{c.entryOf(v, call.CallSummary), call, linesOf("", call.Subject)})
	}
	if len(body.Chats) == 1 && cmp.Or(filter.Chat, filter.Turn) != "" {
		body.Title = body.Chats[0].Title
	}
	body.Pages, err = pagesOf(v, calls)
	return err
}
