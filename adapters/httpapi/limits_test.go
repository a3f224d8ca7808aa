package httpapi_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/store"
)

// object returns a JSON object of exactly size bytes.
func object(size int) api.JSON { return api.JSON(`{"a":"` + strings.Repeat("x", size-8) + `"}`) }

func TestLimitsOfSize(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		ctx, d := n.Context(), n.desktop("ada")
		submit := func(args api.JSON) error {
			return errOf(n.admin.Submit(ctx, d.turn, api.Submit{Tool: "tool", Args: args}, 0))
		}
		require.NoError(n, submit(object(onceward.MaxArgsBytes)))
		n.refused(413, onceward.CodeTooLarge, submit(object(onceward.MaxArgsBytes+1)))
		require.NoError(n, submit(api.JSON(`{"a":`+nested(onceward.MaxNesting-1)+`}`)))
		require.ErrorContains(n, submit(api.JSON(`{"a":`+nested(onceward.MaxNesting)+`}`)), "256")

		id, token := d.running()
		report := api.Report{ExecutionToken: token, Status: onceward.StatusSuccess, Data: object(onceward.MaxBodyBytes)}
		n.refused(413, onceward.CodeTooLarge, errOf(d.Complete(ctx, id, report)))
		report.Data = object(onceward.MaxBodyBytes - 1024)
		must(d.Complete(ctx, id, report))
		require.Len(n, must(n.admin.Call(ctx, id, 0)).Settlement.Data, len(report.Data))
	})
}

func TestAnAnswerToStepsIsBoundedAndTheClientFetchesTheRest(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	ctx, d := t.Context(), n.desktop("ada")
	steps := api.Steps{}
	sizes := []int{6 << 20, 6 << 20, 100}
	for i, size := range sizes {
		step := api.Submit{Key: fmt.Sprint(i), Tool: "tool", Args: api.JSON("{}")}
		steps.Calls = append(steps.Calls, step)
		id := d.submit(step)
		token := must(d.Claim(ctx, id, api.Claim{})).ExecutionToken
		must(d.Complete(ctx, id, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess, Data: object(size)}))
	}

	var page api.Page[api.Call]
	require.NoError(t, api.Unmarshal([]byte(n.send(n.key, "POST /v1/turns/"+d.turn+"/steps", string(must(api.Marshal(steps)))).body), &page))
	for i, whole := range must(n.admin.Steps(ctx, d.turn, steps.Calls, 0)) {
		require.Equal(t, i == 1, page.Items[i].Abridged)
		require.Equal(t, i == 1, page.Items[i].Settlement.Data == nil)
		require.Equal(t, onceward.Succeeded, page.Items[i].Settlement.Outcome)
		require.Equal(t, sizes[i], len(whole.Settlement.Data))
		require.True(t, whole.Repeat)
	}
}

func TestAPageOfLargeDevicesEndsEarly(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	large := registration
	large.Tools = []api.Tool{{Name: "tool", InputSchema: object(onceward.MaxArgsBytes - 1024)}}
	for range 11 {
		must(n.desktop("ada").Register(t.Context(), large))
	}
	require.Less(t, len(n.send(n.key, "GET /v1/devices", "").body), onceward.MaxBodyBytes)
	require.Equal(t, 11, len(must(client.Collect(n.admin.Devices(t.Context(), "")))))
}

// begin sends the head of a request on a connection of its own.
func (w world) begin(line, header string) net.Conn {
	conn := must(net.Dial("tcp", strings.TrimPrefix(w.url, "http://")))
	w.Cleanup(func() { _ = conn.Close() })
	must(fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: onceward\r\nAuthorization: Bearer %s\r\n%s\r\n\r\n", line, w.key, header))
	return conn
}

func statusOn(conn net.Conn) int {
	return must(http.ReadResponse(bufio.NewReader(conn), nil)).StatusCode
}

func TestAnOversizeBodyIsRefusedWhetherOrNotItIsAnnounced(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	require.Equal(t, 413, statusOn(n.begin("POST /v1/sessions", fmt.Sprint("Content-Length: ", onceward.MaxBodyBytes+1))))

	chunked := n.begin("POST /v1/sessions", "Transfer-Encoding: chunked")
	must(fmt.Fprintf(chunked, "%x\r\n%s\r\n0\r\n\r\n", onceward.MaxBodyBytes+1, object(onceward.MaxBodyBytes+1)))
	require.Equal(t, 413, statusOn(chunked))
	require.Equal(t, 413, n.send("", "POST /api/desktop/pair", string(object(5000))).status)

	release := n.api.FillUploadQuota()
	require.Equal(t, 503, n.send(n.key, "POST /v1/sessions", string(object(100<<10))).status)
	require.Equal(t, 200, n.send(n.key, "POST /v1/sessions", `{"user":"ada"}`).status)
	read := make(chan error, 1)
	n.api.Mount("/mounted", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { read <- errOf(io.Copy(io.Discard, r.Body)) }))
	n.send("", "POST /mounted", string(object(100<<10)))
	require.ErrorContains(t, <-read, "too many large requests")
	release()
	n.send("", "POST /mounted", string(object(100<<10)))
	require.NoError(t, <-read)
	n.api.FillUploadQuota()()
	require.Equal(t, 400, n.send(n.key, "POST /v1/sessions", string(object(100<<10))).status)
}

func TestASlowSenderIsCutOffButAWaitAndAStreamAreNot(t *testing.T) {
	const clientTimeout = time.Second
	n := startNode(t, httpapi.Config{ClientTimeout: clientTimeout}, client.WithPlainHTTP())
	d := n.desktop("ada")
	bell := must(d.Doorbell(t.Context()))
	defer bell.Close()
	stalled := n.begin("POST /v1/sessions", "Content-Length: 10")
	headless := must(net.Dial("tcp", strings.TrimPrefix(n.url, "http://")))
	defer headless.Close()

	call := must(n.admin.Submit(t.Context(), d.turn, api.Submit{Tool: "tool", Approval: true}, 2*clientTimeout))
	require.Equal(t, 408, statusOn(stalled))
	require.Empty(t, must(io.ReadAll(headless)))
	require.Equal(t, api.RingApproval, must(bell.Next()).Reason)
	must(n.admin.Decide(t.Context(), call.ID, onceward.Allow))
	must(bell.Next())
}

func TestTheRateLimitSparesWorkInProgress(t *testing.T) {
	overBoth(t, httpapi.Config{RateLimit: 2}, func(n *node) {
		ctx, d := n.Context(), n.desktop("ada")
		must(d.Inbox(ctx))
		_, err := d.Inbox(ctx)
		n.refused(429, onceward.CodeRateLimited, err)
		require.Positive(n, client.RetryAfterOf(err))
		require.Regexp(n, `"retryAfter":\d{13}`, n.send(d.session.Token, "GET /api/desktop/activity", "").body)
		must(n.desktop("bob").Inbox(ctx))

		id, token := d.running()
		must(d.Renew(ctx, id, token))
		must(d.Complete(ctx, id, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess}))
		n.refused(410, onceward.CodeLeaseLost, errOf(d.Renew(ctx, id, token)))
		n.refused(429, onceward.CodeRateLimited, errOf(d.Claim(ctx, id, api.Claim{})))
	})
}

func TestWrongPairingCodesLockNobodyOut(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	pair := func(code string) error { return errOf(client.Pair(t.Context(), n.url, code, n.options...)) }
	code := must(n.admin.CreatePairing(t.Context(), "ada")).Code
	require.Regexp(t, `^[A-Z2-7]{4}(-[A-Z2-7]{4}){3}$`, code, "80 bits, which is what makes a limit needless")
	for range 200 {
		n.refused(404, onceward.CodeNotFound, pair(code[:len(code)-1]))
	}
	require.NoError(t, pair(code))
}

func TestAStoreThatIsDownMeans503(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		for turn, failure := range map[string]error{"down": store.ErrUnavailable, "unsure": store.ErrUnknownCommit} {
			n.api.FailAt("/v1/turns/"+turn, failure)
			err := errOf(n.admin.Turn(n.Context(), turn))
			n.refused(503, onceward.CodeUnavailable, err)
			require.Equal(n, time.Second, client.RetryAfterOf(err))
		}
	})
}

func TestAReaderThatStallsIsDropped(t *testing.T) {
	n := startNode(t, httpapi.Config{ClientTimeout: time.Second})
	dropped := n.api.FloodAt("/v1/flood")
	n.begin("GET /v1/flood", "Accept: */*")
	require.Error(t, <-dropped)
}

func TestLargeAnswersThatNobodyReadsAreBounded(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	n.api.AnswerAt("/v1/large", strings.Repeat("x", onceward.MaxBodyBytes))
	statuses := map[int]int{}
	for range 27 {
		statuses[statusOn(n.begin("GET /v1/large", "Accept: */*"))]++ // only the header is read
	}
	require.Equal(t, map[int]int{200: 25, 503: 2}, statuses)
	require.NoError(t, n.admin.Ready(t.Context()))
}

func TestAClaimIsAnsweredHoweverFullTheQuota(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		d := n.desktop("ada")
		id := d.submit(api.Submit{Args: object(onceward.MaxArgsBytes)})
		n.api.FillSendingQuota()
		require.Len(n, must(d.Claim(n.Context(), id, api.Claim{})).Args, onceward.MaxArgsBytes)
	})
}

func TestARequestForALargeResultWaitsForQuota(t *testing.T) {
	overBoth(t, httpapi.Config{}, func(n *node) {
		d := n.desktop("ada")
		id, token := d.running()
		must(d.Complete(n.Context(), id, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess, Data: object(3 << 20)}))
		n.api.FillBuildingQuota()
		ctx, cancel := context.WithTimeout(n.Context(), 500*time.Millisecond)
		defer cancel()
		require.ErrorIs(n, errOf(n.admin.Call(ctx, id, 0)), context.DeadlineExceeded)
	})
}
