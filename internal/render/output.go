package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// output is a result's data, as a model reads it.
type output struct {
	text string
	// firstLine is the number that text's first line has in its file, or 0.
	firstLine int
	// media are the blocks that are not text.
	media []api.Block
	// verbatim and structured are the result of a local MCP tool. text and media then hold the same blocks, for paging.
	verbatim   []api.Block
	structured api.JSON
}

func (o output) isEmpty() bool { return o.text == "" && o.media == nil && o.verbatim == nil }

// repeats reports whether a message is only the start of a local MCP tool's text, as that of its error is.
func (o output) repeats(message string) bool {
	return o.verbatim != nil && strings.HasPrefix(strings.Join(strings.Fields(o.text), " "), strings.Join(strings.Fields(message), " "))
}

// after returns the output with a message before it.
func (o output) after(message string) output {
	return output{text: endLine(message) + o.text, media: o.media}
}

// outputOf goes by the data's shape as well as the tool's name, since another desktop may give a built-in name to other data.
func outputOf(tool string, data api.JSON) output {
	data = withoutFlags(data)
	if len(data) == 0 || string(data) == "{}" || string(data) == "null" {
		return output{}
	}
	var out output
	var fits bool
	switch tool {
	case onceward.TerminalTool:
		out, fits = as(data, terminalOutput)
	case api.ReadFileTool:
		out, fits = as(data, readOutput)
	case api.WriteFileTool:
		out, fits = as(data, writeOutput)
	case api.EditFileTool:
		out, fits = as(data, editOutput)
	case api.ListFilesTool:
		out, fits = as(data, listOutput)
	case api.SearchFilesTool:
		out, fits = as(data, searchOutput)
	case api.ImportFilesTool:
		out, fits = as(data, importOutput)
	default:
		out, fits = mcpOutput(data)
	}
	if !fits {
		out = output{text: jsonText(data)}
	}
	out.text = strings.ToValidUTF8(out.text, "\uFFFD")
	return out
}

// as renders data if it is a T and nothing more.
func as[T any](data api.JSON, render func(T) output) (_ output, fits bool) {
	var value T
	if json.Unmarshal(data, &value, api.Verbatim, json.RejectUnknownMembers(true)) != nil {
		return output{}, false
	}
	return render(value), true
}

// withoutFlags drops the api.ReportFlags, which the words already say.
func withoutFlags(data api.JSON) api.JSON {
	notStarted := false
	data = api.WithoutMembers(data, func(name string, value api.JSON) bool {
		isFlag := string(value) == "true" && slices.Contains([]string{"notStarted", "outcomeUnknown", "timedOut", "doNotRetry", "resultOmitted", "resultShortened"}, name)
		notStarted = notStarted || isFlag && name == "notStarted"
		return isFlag
	})
	if notStarted {
		return api.WithoutMembers(data, func(name string, _ api.JSON) bool { return name == "reason" })
	}
	return data
}

// jsonText returns data as it was written, but takes an object's texts of several lines out of their quotes.
func jsonText(data api.JSON) string {
	var text string
	if api.Unmarshal(data, &text) == nil {
		return text
	}
	var unquoted strings.Builder
	rest := api.WithoutMembers(data, func(name string, value api.JSON) bool {
		if value[0] != '"' || api.Unmarshal(value, &text) != nil || !strings.Contains(text, "\n") {
			return false
		}
		fmt.Fprintf(&unquoted, "[%s]\n%s", name, endLine(withoutEscapes(text)))
		return true
	})
	switch {
	case unquoted.Len() == 0:
		return string(data)
	case string(rest) == "{}":
		return unquoted.String()
	default:
		return string(rest) + "\n" + unquoted.String()
	}
}

// withoutEscapes is Screen for text that shows signs of having been meant for a terminal.
func withoutEscapes(text string) string {
	if strings.Contains(text, "\x1b[") {
		return Screen(text)
	}
	return text
}

// mcpResult is the data of a local MCP server's tool.
type mcpResult struct {
	Content           []api.Block `json:"content"`
	StructuredContent api.JSON    `json:"structuredContent"`
}

func mcpOutput(data api.JSON) (_ output, fits bool) {
	var result mcpResult
	others := api.WithoutMembers(data, func(name string, _ api.JSON) bool {
		return name == "content" || name == "structuredContent" || name == "isError" || name == "_meta"
	})
	if string(others) != "{}" || api.Unmarshal(data, &result) != nil {
		return output{}, false
	}
	if len(result.Content) == 0 && result.StructuredContent != nil { // which would be lost if it did not fit a page
		result.Content = []api.Block{api.TextBlock(string(result.StructuredContent))}
	}
	out := output{verbatim: result.Content, structured: result.StructuredContent}
	var texts []string
	for _, block := range result.Content {
		var resource struct {
			URI  string  `json:"uri"`
			Text *string `json:"text"`
		}
		switch block.Type {
		case api.BlockText:
			if block.Text == nil {
				return output{}, false
			}
			*block.Text = withoutEscapes(*block.Text)
			texts = append(texts, *block.Text)
		case api.BlockImage, api.BlockAudio, api.BlockResource, api.BlockResourceLink:
			if api.Unmarshal(block.Resource, &resource) == nil && resource.Text != nil {
				texts = append(texts, "["+resource.URI+"]\n"+*resource.Text)
			} else {
				out.media = append(out.media, block)
			}
		default:
			return output{}, false
		}
	}
	out.text = strings.Join(texts, "\n")
	return out, true
}
