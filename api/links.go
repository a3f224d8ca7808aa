package api

import (
	"net/url"
	"strings"
)

// ApprovalURL returns the page on which a call is read and answered, given the server's URL.
// It holds no credential: the browser must be signed in.
func ApprovalURL(server, call string) string {
	return strings.TrimRight(server, "/") + "/calls/" + url.PathEscape(call)
}

// SignInURL returns the address that signs one browser in, given the server's URL and the code of a SignInLink.
func SignInURL(server, code string) string {
	return strings.TrimRight(server, "/") + "/sign-in?code=" + code
}
