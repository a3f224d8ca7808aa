package console

import (
	"errors"
	"net/url"

	"github.com/onceward/onceward/api"
)

// pageSize is how many rows a list shows.
const pageSize = 50

// errPastTheEnd sends a visitor to the first page of a list, because the later one that they are on has emptied.
var errPastTheEnd = errors.New("the page is past the end of its list")

// pages holds the addresses of a list's other pages. Each is empty if there is none.
type pages struct{ First, Previous, Next string }

func pagesOf[T any](v visit, list api.Page[T]) (p pages, err error) {
	if v.FormValue("cursor") != "" {
		if p.First = v.first(); len(list.Items) == 0 {
			err = errPastTheEnd
		}
	}
	p.Previous, p.Next = v.at(list.PreviousCursor), v.at(list.NextCursor)
	return p, err
}

func (v visit) paging() api.Paging { return api.Paging{Cursor: v.FormValue("cursor"), Limit: pageSize} }

// first returns this page's address with no cursor.
func (v visit) first() string {
	query := v.URL.Query()
	query.Del("cursor")
	return (&url.URL{Path: v.URL.Path, RawQuery: query.Encode()}).String()
}

// at returns this page's address at another cursor, or "" if there is none.
func (v visit) at(cursor string) string {
	if cursor == "" {
		return ""
	}
	query := v.URL.Query()
	query.Set("cursor", cursor)
	return "?" + query.Encode()
}
