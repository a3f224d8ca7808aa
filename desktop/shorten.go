package desktop

import (
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/internal/jsonclip"
)

const (
	dataOmitted   = "Its data was too large to deliver, or not JSON, and was left out."
	dataShortened = "Its data was too large to deliver whole, so the middle of its longest parts was cut out."
	// reportOverhead is what a report may need beside its message and data: ids, a token, flags and a note.
	reportOverhead = 2 << 10
)

// shortened returns a report whose request is within limit bytes, or else one without data.
func shortened(report api.Report, ending journal.Ending, limit int) api.Report {
	message, _ := api.Marshal(report.Message) // text always encodes
	data, fits := jsonclip.Shorten(report.Data, limit-len(message)-reportOverhead)
	if !fits {
		return withoutData(report, ending)
	}
	if report.Data = data; !strings.HasSuffix(report.Message.String(), dataShortened) {
		report.Message = withNote(report.Message, dataShortened)
		report.Data = withFlags(markTruncated(data), api.ReportFlags{ResultShortened: true})
	}
	return report
}

// markTruncated sets the member with which the built-in tools say that their data is not whole.
func markTruncated(data api.JSON) api.JSON {
	var members map[string]api.JSON
	if api.Unmarshal(data, &members) != nil || string(members["truncated"]) != "false" {
		return data
	}
	members["truncated"] = api.JSON("true")
	marked, _ := api.Marshal(members) // it was JSON before
	return marked
}

func withoutData(report api.Report, ending journal.Ending) api.Report {
	report.Message = withNote(report.Message, dataOmitted)
	report.Data = newOutcome(ending, "", nil, api.ReportFlags{ResultOmitted: true}).report.Data
	return report
}

func withNote(message api.Text, note string) api.Text {
	kept, _ := api.CutUnits(message.String(), onceward.MaxMessageUnits-len(note)-1)
	return api.TextOf(strings.TrimSpace(kept + " " + note))
}
