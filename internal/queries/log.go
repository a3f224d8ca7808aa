package queries

import (
	"cmp"
	"context"
	"strconv"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
)

// maxScanned bounds the events that one page of the log looks through. It then ends early, perhaps with no item.
const maxScanned = 100_000

// Events returns a page of the log, or of one stream, in commit order.
func (h *History) Events(ctx context.Context, who access.Caller, filter api.EventFilter, paging api.Paging) (page api.Page[api.LogEvent], err error) {
	size, err := paging.Size()
	if err := cmp.Or(who.May(access.Audit), onceward.CheckOpaque("stream", cmp.Or(filter.Stream, "any")), err); err != nil {
		return page, err
	}
	// The cursor is the last position that was looked at or, in one stream, the last version.
	cursor, err := strconv.ParseUint(cmp.Or(paging.Cursor, "0"), 10, 62)
	if err != nil {
		return page, onceward.Refuse(onceward.CodeInvalid, "cursor is not one that this list gave")
	}
	after := int64(cursor)
	for scanned := 0; scanned < maxScanned; scanned += api.MaxPageSize {
		var records []events.Record
		if filter.Stream == "" {
			records, err = h.Log.ReadAll(ctx, events.Position(max(after, filter.After)), api.MaxPageSize)
		} else {
			records, err = h.Log.ReadStream(ctx, events.Stream(filter.Stream), after, api.MaxPageSize)
		}
		for _, record := range records {
			if len(page.Items) == size {
				page.NextCursor = strconv.FormatInt(after, 10)
				return page, nil
			}
			if event := api.LogEventOf(record); filter.Matches(event) {
				page.Items = append(page.Items, event)
			}
			if after = int64(record.Position); filter.Stream != "" {
				after = record.Version
			}
		}
		if err != nil || len(records) < api.MaxPageSize {
			return page, err
		}
	}
	page.NextCursor = strconv.FormatInt(after, 10)
	return page, nil
}
