package api

// The names of the desktop's file tools. In their arguments, null means the same as absent.
const (
	ReadFileTool    = "read_local_file"
	WriteFileTool   = "write_local_file"
	EditFileTool    = "edit_local_file"
	ListFilesTool   = "list_local_files"
	SearchFilesTool = "search_local_files"
)

// ReadFileArgs are the arguments of ReadFileTool. A read starts at Line or at
// Offset, and ends after Lines or Limit, whichever comes first.
type ReadFileArgs struct {
	Path string `json:"path"`
	// Line counts from 1.
	Line  int `json:"line,omitzero"`
	Lines int `json:"lines,omitzero"`
	// Offset and Limit count the file's bytes, whatever its encoding.
	Offset int64 `json:"offset,omitzero"`
	Limit  int64 `json:"limit,omitzero"`
}

// ReadFileData is the data of ReadFileTool.
type ReadFileData struct {
	// Content is set if what was read is text. Line ends are as in the file.
	Content *string `json:"content,omitzero"`
	// ContentBase64 is the exact bytes, unless they are those of Content in UTF-8.
	ContentBase64 []byte `json:"contentBase64,omitzero"`
	// Encoding is the WHATWG name of a text file's encoding, unless that is UTF-8.
	Encoding string `json:"encoding,omitzero"`
	// MediaType is set for a PNG, JPEG, GIF or WebP image that was read from its
	// start. Unless Truncated is set, ContentBase64 is the whole image.
	MediaType string `json:"mediaType,omitzero"`
	// Size is that of the whole file, in bytes.
	Size int64 `json:"size"`
	// Truncated says that more of the file follows, at NextOffset.
	Truncated  bool  `json:"truncated"`
	NextOffset int64 `json:"nextOffset,omitzero"`

	// The rest is set only for text that was read by Line or Lines, with no Offset.

	// Line is the number of Content's first line.
	Line int `json:"line,omitzero"`
	// NextLine is the line that follows, unless the read ended within a line or at the end of the file.
	NextLine int `json:"nextLine,omitzero"`
	// TotalLines counts the lines of the whole file, if that has at most 16 MiB.
	TotalLines int `json:"totalLines,omitzero"`
}

// WriteFileArgs are the arguments of WriteFileTool: a path, and one of the other two.
type WriteFileArgs struct {
	Path          string  `json:"path"`
	Content       *string `json:"content,omitzero"`
	ContentBase64 []byte  `json:"contentBase64,omitzero"`
}

// WriteFileData is the data of WriteFileTool.
type WriteFileData struct {
	BytesWritten int `json:"bytesWritten"`
}

// EditFileArgs are the arguments of EditFileTool. Each edit sees the result of those before it.
type EditFileArgs struct {
	Path  string     `json:"path"`
	Edits []FileEdit `json:"edits"`
}

// FileEdit replaces Old, which must occur exactly once unless All is set.
type FileEdit struct {
	Old string `json:"old"`
	// New is required. It is a pointer so that leaving it out is not taken for a deletion.
	New *string `json:"new"`
	All bool    `json:"all,omitzero"`
}

// EditFileData is the data of EditFileTool.
type EditFileData struct {
	// Replacements counts the places that were replaced.
	Replacements int `json:"replacements"`
	// Diff is the hunks of a unified diff, with no file header and with LF line ends.
	Diff string `json:"diff"`
	// Truncated says that Diff is cut short. The edits are whole.
	Truncated bool `json:"truncated"`
}

// ListFilesArgs are the arguments of ListFilesTool.
type ListFilesArgs struct {
	Path string `json:"path,omitzero"`
	// Pattern is a glob on the path below Path: *.go lists one folder, **/*.go all below it.
	Pattern        string `json:"pattern,omitzero"`
	IncludeIgnored bool   `json:"includeIgnored,omitzero"`
}

// ListFilesData is the data of ListFilesTool.
type ListFilesData struct {
	Entries []FileEntry `json:"entries"`
	// Truncated says that more entries match.
	Truncated bool           `json:"truncated"`
	Skipped   []SkippedFiles `json:"skipped,omitzero"`
}

// FileEntry is one thing that was listed.
type FileEntry struct {
	// Name is the path below the listed folder, with forward slashes.
	Name string   `json:"name"`
	Type FileType `json:"type"`
	// Size is set for a regular file.
	Size *int64 `json:"size,omitzero"`
}

// FileType is the kind of a FileEntry.
type FileType string

// The kinds of entry.
const (
	FileRegular   FileType = "file"
	FileDirectory FileType = "directory"
	FileLink      FileType = "link"
	FileOther     FileType = "other"
)

// SearchFilesArgs are the arguments of SearchFilesTool.
type SearchFilesArgs struct {
	// Pattern is an RE2 regular expression, which is matched against each line.
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitzero"`
	// Glob chooses files by name or, if it has a slash, by their path below Path. A leading ! excludes them.
	Glob       string `json:"glob,omitzero"`
	IgnoreCase bool   `json:"ignoreCase,omitzero"`
	// Context is how many lines to give before and after each match.
	Context int `json:"context,omitzero"`
	// Limit is the most matches to give.
	Limit          int  `json:"limit,omitzero"`
	IncludeIgnored bool `json:"includeIgnored,omitzero"`
}

// SearchFilesData is the data of SearchFilesTool.
type SearchFilesData struct {
	// Matches are grouped by file, in the order of their lines.
	Matches []LineMatch `json:"matches"`
	// Truncated says that more lines match.
	Truncated bool `json:"truncated"`
	// Unread is the count of SkipUnreadable.
	Unread  int            `json:"unread,omitzero"`
	Skipped []SkippedFiles `json:"skipped,omitzero"`
}

// LineMatch is a line that matches. Lines come without their line ends. A long
// one is cut, around the match if it has one, with … at each end that was cut.
type LineMatch struct {
	// Path begins with the call's own path, so another file tool takes it as it is.
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
	// Cut says that Text is not the whole line.
	Cut bool `json:"cut,omitzero"`
	// Before ends at Line-1, and After starts at Line+1. No line is given twice in one result.
	Before []string `json:"before,omitzero"`
	After  []string `json:"after,omitzero"`
}

// SkippedFiles is what a list or a search left out for one reason.
type SkippedFiles struct {
	Reason SkipReason `json:"reason"`
	// Count counts a folder as one, whatever it holds.
	Count int `json:"count"`
	// Paths are the first five, spelled like LineMatch.Path. That of a folder ends in a slash.
	Paths []string `json:"paths"`
}

// SkipReason is why a list or a search left something out.
type SkipReason string

// The reasons to skip.
const (
	// SkipIgnored is what git ignores. IncludeIgnored takes it in.
	SkipIgnored SkipReason = "ignored"
	// SkipPolicy is what the desktop would ask about or refuse if a call named it.
	SkipPolicy SkipReason = "policy"
	// SkipBinary is a file that is not text.
	SkipBinary SkipReason = "binary"
	// SkipLink is a symbolic link, which is followed only if a call names it.
	SkipLink SkipReason = "link"
	// SkipUnreadable could not be read to its end.
	SkipUnreadable SkipReason = "unreadable"
)
