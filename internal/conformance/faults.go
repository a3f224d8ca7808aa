package conformance

import (
	"net/http"
	"sync/atomic"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// loseRequest breaks the connection before the server has heard.
func loseRequest(request, func() answer) answer { return answer{} }

// loseReply breaks the connection after the server has acted.
func loseReply(_ request, forward func() answer) answer {
	forward()
	return answer{}
}

// refuse answers with an error of the server's form.
func refuse(status int, code onceward.Code) fault {
	return func(request, func() answer) answer {
		body, _ := api.Marshal(map[string]string{"error": "refused by the conformance check", "code": string(code)}) // only text
		return answer{status, http.Header{"Content-Type": {"application/json"}}, body}
	}
}

// on applies f to the requests to one route.
func on(to route, f fault) fault {
	return func(r request, forward func() answer) answer {
		if r.route != to {
			return forward()
		}
		return f(r, forward)
	}
}

// inTurn applies each fault to one request, and then none.
func inTurn(faults ...fault) fault {
	var count atomic.Int32
	return func(r request, forward func() answer) answer {
		if i := int(count.Add(1)) - 1; i < len(faults) {
			return faults[i](r, forward)
		}
		return forward()
	}
}

// onInbox changes the items of every inbox.
func onInbox(change func([]api.InboxItem) []api.InboxItem) fault {
	return on(inbox, func(_ request, forward func() answer) answer {
		return altered(forward(), func(listed *api.Inbox) { listed.Items = change(listed.Items) })
	})
}

// altered changes the body of a success.
func altered[Body any](a answer, change func(*Body)) answer {
	var body Body
	if a.status == http.StatusOK && api.Unmarshal(a.body, &body) == nil {
		change(&body)
		a.body, _ = api.Marshal(body) // it was JSON before
	}
	return a
}
