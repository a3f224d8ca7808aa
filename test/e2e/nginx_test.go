package e2e_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/jsonclip"
	"github.com/onceward/onceward/test/e2e"
)

// nginxIdleTimeout is nginx's default proxy_read_timeout.
const nginxIdleTimeout = time.Minute

// bareNginx sets only what a proxy for HTTPS cannot do without.
const bareNginx = `server {
    listen 443 ssl;
    ssl_certificate     /etc/ssl/onceward/cert.pem;
    ssl_certificate_key /etc/ssl/onceward/key.pem;
    location / { proxy_pass http://127.0.0.1:7420; }
}`

// proxied is a server as it is reached through nginx.
type proxied struct {
	*testing.T
	url, key string
	// dir holds nginx's certificate and access log.
	dir   string
	http  *http.Client
	admin *client.Backend
}

func startNginx(t *testing.T, site string, behind *e2e.Server) proxied {
	nginx := e2e.StartNginx(t, site, behind.URL)
	var err error
	p := proxied{T: t, url: nginx.URL, key: behind.Key, dir: nginx.Dir, http: nginx.Client}
	p.admin, err = client.NewBackend(p.url, p.key, client.WithHTTPClient(p.http))
	require.NoError(t, err)
	require.NoError(t, p.admin.Ready(t.Context()))
	return p
}

func (p proxied) command(args ...string) e2e.Command {
	return e2e.Command{Args: args, Env: []string{"SSL_CERT_FILE=" + filepath.Join(p.dir, "cert.pem"), "ONCEWARD_SERVER=" + p.url, "ONCEWARD_KEY=" + p.key}}
}

func (p proxied) output(args ...string) string {
	result := p.command(args...).Run(p.T)
	require.Zero(p, result.Code, result.Stderr)
	return strings.TrimSpace(result.Stdout)
}

func TestTheProductBehindNginx(t *testing.T) {
	if testing.Short() {
		t.Skip("runs nginx, for longer than its idle timeout")
	}
	t.Parallel()
	shipped, err := os.ReadFile(filepath.Join(e2e.Root(t), "deploy", "nginx.conf"))
	require.NoError(t, err)
	manual, err := os.ReadFile(filepath.Join(e2e.Root(t), "docs", "install.md"))
	require.NoError(t, err)
	require.Contains(t, string(manual), "```nginx\n"+string(shipped)+"```")

	// The three share one idle timeout, which -parallel would make them sit out in turn.
	var sites sync.WaitGroup
	defer sites.Wait()
	for name, site := range map[string]string{
		"defaults":                    bareNginx,
		"the manual's":                string(shipped),
		"an upgrade and a body limit": strings.Replace(string(shipped), "client_max_body_size 10m;", "", 1),
	} {
		sites.Go(func() {
			t.Run(name, func(t *testing.T) {
				p := startNginx(t, site, e2e.Serve(t))
				desktop, device := p.pairDespiteWrongCodes()
				finish := p.startLongWaits(device)
				p.printALot(strings.Contains(site, "client_max_body_size 10m"))
				p.moveAFile(strings.Contains(site, "client_max_body_size 256m"))
				p.useMCP()
				p.useTheConsole(strings.Contains(site, "$http_host"))
				finish()

				desktop.Stop()
				require.Eventually(t, func() bool {
					log, _ := os.ReadFile(filepath.Join(p.dir, "access.log"))
					return strings.Contains(string(log), `HTTP/1.1" 101 `) == strings.Contains(site, "Upgrade")
				}, e2e.Timeout, 50*time.Millisecond, "the desktop used a WebSocket if it could")
			})
		})
	}
}

func (p proxied) pairDespiteWrongCodes() (desktop *e2e.Process, device string) {
	for range 150 {
		_, err := client.Pair(p.Context(), p.url, "AAAA-AAAA-AAAA-AAAA", client.WithHTTPClient(p.http), client.WithoutRetries())
		require.Equal(p, onceward.CodeNotFound, onceward.CodeOf(err))
	}
	desktop = p.command("desktop", "--pair", p.output("devices", "pair", "--user", "ada"), "--allow", "terminal").Start(p.T)
	return desktop, desktop.Stderr.Await(`"device":"([^"]+)".*"ready for calls"`)
}

// startLongWaits starts a wait of each kind. finish lets them pass nginx's idle timeout, and then checks that each gets its answer.
func (p proxied) startLongWaits(device string) (finish func()) {
	turn, err := p.admin.OpenTurn(p.Context(), "long", api.OpenTurn{User: "ada", DeviceID: device})
	require.NoError(p, err)
	gate, answers := e2e.NewGate(p.T), make(chan error, 2)
	go func() {
		call, err := p.admin.Submit(p.Context(), turn.ID, e2e.Shell(gate.Command()), time.Hour)
		if err == nil && (call.Settlement == nil || call.Settlement.Outcome != onceward.Succeeded) {
			err = fmt.Errorf("the call did not succeed: %+v", call.Settlement)
		}
		answers <- err
	}()
	following, err := client.NewBackend(p.url, p.key, client.WithHTTPClient(p.http), client.WithoutRetries())
	require.NoError(p, err)
	go func() {
		for event, err := range following.Events(p.Context(), 0) {
			if err != nil || event.Stream == "turn-long" && event.Type == "call.settled" {
				answers <- err
				return
			}
		}
	}()
	gate.Reached()
	gated := p.command("call", "--approval", "echo late").Start(p.T)
	id := gated.Stderr.Await(`onceward approve (\S+)\n`)
	idle := time.After(nginxIdleTimeout + 2*time.Second)
	return func() {
		<-idle
		p.output("approve", id)
		assert.Equal(p, "late\n", gated.Wait().Stdout)
		gate.Open()
		assert.NoError(p, <-answers)
		assert.NoError(p, <-answers)
	}
}

func (p proxied) printALot(whole bool) {
	result := p.command("call", "seq 400000; seq 400000 >&2; exit 7").Run(p.T)
	assert.Equal(p, 1, result.Code)
	assert.True(p, strings.HasPrefix(result.Stdout, "1\n2\n") && strings.HasSuffix(result.Stdout, "\n399999\n400000\n"))
	assert.Equal(p, !whole, strings.Contains(result.Stdout, jsonclip.Gap))
	assert.Greater(p, len(result.Stdout), 400_000)
	assert.Contains(p, result.Stderr[max(0, len(result.Stderr)-500):], "exited with code 7")
}

func (p proxied) useMCP() {
	p.key = p.output("keys", "create", "--role", "agent", "--user", "ada")
	progress := make(chan struct{}, 100)
	agent := startRelay(p.T, p.command("mcp"), &sdk.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { progress <- struct{}{} },
	})
	gate, answer := e2e.NewGate(p.T), make(chan string, 1)
	go func() { answer <- runOverMCP(p.T, agent, gate.Command()) }()
	gate.Reached()
	select {
	case <-progress:
	case early := <-answer:
		p.Fatalf("no progress came before the answer: %s", early)
	}
	gate.Open()
	assert.Contains(p, <-answer, "The call succeeded")
}

func (p proxied) useTheConsole(knowsItsAddress bool) {
	browser := &http.Client{Transport: p.http.Transport}
	read := func(response *http.Response, err error) (*url.URL, string) {
		require.NoError(p, err)
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		require.NoError(p, err)
		require.Equal(p, http.StatusOK, response.StatusCode, string(page))
		return response.Request.URL, string(page)
	}
	signIn := p.output("console")
	link, admitted := read(browser.PostForm(signIn, url.Values{"key": {signIn}})) //nolint:bodyclose // read closes it
	token := regexp.MustCompile(`data-token="([^"]+)"`).FindStringSubmatch(admitted)
	require.NotNil(p, token, admitted)
	form, err := http.NewRequestWithContext(p.Context(), http.MethodPost, link.ResolveReference(&url.URL{Path: "/pairings"}).String(), strings.NewReader("user=bob"))
	require.NoError(p, err)
	form.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Origin": {p.url}, "Sec-Fetch-Site": {"same-origin"}}
	form.Header.Set("Onceward-Sign-In", token[1])
	_, page := read(browser.Do(form)) //nolint:bodyclose // likewise
	assert.Contains(p, page, "--pair")
	assert.Equal(p, knowsItsAddress, strings.Contains(page, "--server "+p.url))
}

func (p proxied) moveAFile(fits bool) {
	_, err := p.admin.OpenTurn(p.Context(), "files", api.OpenTurn{User: "uploader"})
	require.NoError(p, err)
	call, err := p.admin.Submit(p.Context(), "files", api.Submit{Tool: "report"}, 0)
	require.NoError(p, err)
	claimed, err := p.admin.Claim(p.Context(), call.ID, api.Claim{})
	require.NoError(p, err)
	content := strings.NewReader(strings.Repeat("x", 11<<20))
	file, err := p.admin.Upload(p.Context(), call.ID, claimed.ExecutionToken, api.Upload{Path: "large", Kind: api.UploadFile}, io.NewSectionReader(content, 0, content.Size()))
	if !fits {
		require.ErrorContains(p, err, "raise the body limit")
		return
	}
	require.NoError(p, err)
	require.NoError(p, p.admin.Download(p.Context(), call.ID, file, io.Discard))
}
