package render

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/onceward/onceward/api"
)

// maxBinary is how many bytes are shown of a file that is neither text nor an image.
const maxBinary = 768

func terminalOutput(result api.TerminalResult) output {
	text := Screen(result.Stdout)
	if stderr := Screen(result.Stderr); stderr != "" {
		text = withNote(text, "stderr") + "\n" + stderr
	}
	return output{text: text}
}

func readOutput(read api.ReadFileData) output {
	switch {
	case read.MediaType != "" && read.Truncated:
		return output{text: withNote("", "Only part of this %s of %d bytes was read, so it cannot be shown. Read it with no limit, or make a smaller copy.", read.MediaType, read.Size)}
	case read.MediaType != "":
		return output{media: []api.Block{{Type: api.BlockImage, MIMEType: read.MediaType, Data: base64.StdEncoding.EncodeToString(read.ContentBase64)}}}
	case read.Content == nil:
		return binaryOutput(read, read.ContentBase64)
	case strings.ContainsRune(*read.Content, 0) && read.ContentBase64 == nil:
		return binaryOutput(read, []byte(*read.Content))
	}
	text, of := *read.Content, ""
	if read.TotalLines > 0 {
		of = fmt.Sprintf(" of %d", read.TotalLines)
	}
	switch {
	case read.NextLine > 0:
		text = withNote(text, "Lines %d to %d%s. Go on with line %d.", read.Line, read.NextLine-1, of, read.NextLine)
	case read.Truncated:
		text = withNote(text, "The file has %d bytes. Go on with offset %d.", read.Size, read.NextOffset)
	case text == "":
		text = withNote("", "Nothing was read. The file has %d bytes.", read.Size)
	}
	return output{text: text, firstLine: read.Line}
}

func binaryOutput(read api.ReadFileData, part []byte) output {
	shown := part[:min(len(part), maxBinary)]
	text := withNote("", "The file is not text, and has %d bytes. Here are %d of them in base64; offset chooses which.", read.Size, len(shown))
	return output{text: text + "\n" + base64.StdEncoding.EncodeToString(shown)}
}

func writeOutput(written api.WriteFileData) output {
	return output{text: fmt.Sprintf("Wrote %d bytes.", written.BytesWritten)}
}

func editOutput(edited api.EditFileData) output {
	if edited.Truncated || edited.Diff == "" {
		return output{text: withNote(edited.Diff, "Replacements made in all: %d.", edited.Replacements)}
	}
	return output{text: edited.Diff}
}

func listOutput(list api.ListFilesData) output {
	var text strings.Builder
	for _, entry := range list.Entries {
		switch name := oneLine(entry.Name); {
		case entry.Type == api.FileDirectory:
			fmt.Fprintf(&text, "%s/\n", name)
		case entry.Size != nil:
			fmt.Fprintf(&text, "%s (%d B)\n", name, *entry.Size)
		default:
			fmt.Fprintf(&text, "%s (%s)\n", name, entry.Type)
		}
	}
	return foundOutput(text.String(), list.Truncated, list.Skipped)
}

// searchOutput names each file once, and then numbers its lines as grep does: "7:" for a match and "8-" for context.
func searchOutput(search api.SearchFilesData) output {
	var text strings.Builder
	for i, match := range search.Matches {
		if i == 0 || search.Matches[i-1].Path != match.Path {
			fmt.Fprintln(&text, oneLine(match.Path))
		}
		for j, line := range match.Before {
			fmt.Fprintf(&text, "%d-%s\n", match.Line-len(match.Before)+j, line)
		}
		fmt.Fprintf(&text, "%d:%s\n", match.Line, match.Text)
		for j, line := range match.After {
			fmt.Fprintf(&text, "%d-%s\n", match.Line+1+j, line)
		}
	}
	return foundOutput(text.String(), search.Truncated, search.Skipped)
}

func importOutput(imported api.ImportFilesData) output {
	text := fmt.Sprintf("Uploaded %q: %d files, %d folders, %d bytes.", imported.Name, imported.Files, imported.Folders, imported.Bytes)
	return foundOutput(text, false, imported.Skipped)
}

// foundOutput adds to what a list or a search found a note on all that it left out.
func foundOutput(text string, truncated bool, skipped []api.SkippedFiles) output {
	if text == "" {
		text = "Nothing was found."
	}
	if truncated {
		text = withNote(text, "There is more. Narrow the path or the pattern.")
	}
	for _, files := range skipped {
		paths := oneLine(strings.Join(files.Paths, ", "))
		if more := files.Count - len(files.Paths); more > 0 {
			paths += fmt.Sprintf(" and %d more", more)
		}
		if files.Reason == api.SkipIgnored {
			paths += ". includeIgnored takes them in"
		}
		text = withNote(text, "Skipped (%s): %s.", files.Reason, paths)
	}
	return output{text: text}
}

// oneLine quotes a name that could pass for several.
func oneLine(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

func liveOutput(printed api.Output) output {
	text := Screen(printed.Text())
	if printed.Skipped > 0 {
		text = withNote("", "%d earlier bytes are left out.", printed.Skipped) + "\n" + text
	}
	return output{text: text}
}
