package files

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/textfile"
	"github.com/onceward/onceward/desktop/tool"
)

const (
	maxRead = 1 << 20
	// maxImage is 5 MiB once it is base64.
	maxImage = 15 << 18
	// maxCounted is the largest file whose lines are all counted.
	maxCounted = 16 << 20
)

// imageTypes are the formats that models take.
var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

func checkRead(args api.ReadFileArgs) error {
	switch {
	case args.Path == "":
		return invalid("give a path")
	case min(args.Line, args.Lines) < 0, min(args.Offset, args.Limit) < 0:
		return invalid("line, lines, offset and limit cannot be negative")
	case args.Line > 1 && args.Offset > 0:
		return invalid("give line or offset, not both")
	}
	return nil
}

func (t tools) read(ctx context.Context, target tool.Target, args api.ReadFileArgs) (data api.ReadFileData, err error) {
	opened, info, err := t.fence().openFile(target.Path)
	if err != nil {
		return data, err
	}
	defer opened.Close()
	file := &fileReader{file: opened, size: info.Size()}
	if file.start, err = file.bytes(0, textfile.HeadSize); err != nil {
		return data, err
	}
	file.head = textfile.Detect(file.start)

	most, offset := int64(maxRead), args.Offset
	mediaType := http.DetectContentType(file.start)
	isImage := slices.Contains(imageTypes, mediaType)
	if isImage && offset == 0 {
		data.MediaType, most = mediaType, maxImage
	}
	isText := !isImage && !file.head.Binary
	byLines := isText && max(args.Line, args.Lines) > 0
	if byLines && offset == 0 {
		data.Line = max(args.Line, 1)
		if offset, data.TotalLines, err = file.seekLine(ctx, data.Line); err != nil {
			return data, err
		}
	}
	part, err := file.bytes(offset, min(cmp.Or(args.Limit, most), most))
	if err != nil {
		return data, err
	}
	more := func() bool { return offset+int64(len(part)) < file.size }
	if byLines {
		if lines, end := file.head.SkipLines(part, cmp.Or(args.Lines, math.MaxInt)); lines > 0 && (lines == args.Lines || more()) {
			if part = part[:end]; data.Line > 0 && more() {
				data.NextLine = data.Line + lines
			}
		}
	}
	if isText && more() {
		part = part[:cmp.Or(file.head.WholeCharacters(part), len(part))] // a limit of less than a character still makes progress
	}
	if data.Size, data.Truncated = file.size, more(); data.Truncated {
		data.NextOffset = offset + int64(len(part))
	}
	if isText {
		file.decode(part, offset, &data)
	} else if utf8.Valid(part) && data.MediaType == "" {
		data.Content = new(string(part))
	}
	if data.Content == nil || *data.Content != string(part) {
		data.ContentBase64 = part
	}
	return data, nil
}

// fileReader is an open file, taken to end at the size that it had when it was opened.
type fileReader struct {
	file  *os.File
	size  int64
	start []byte
	head  textfile.Head
}

// bytes returns up to limit bytes from offset on.
func (f *fileReader) bytes(offset, limit int64) ([]byte, error) {
	length := max(0, min(limit, f.size-offset))
	if offset+length <= int64(len(f.start)) && f.start != nil {
		return f.start[offset:][:length], nil
	}
	part := make([]byte, length)
	n, err := f.file.ReadAt(part, offset)
	if errors.Is(err, io.EOF) { // the file has shrunk
		f.size, err = offset+int64(n), nil
	}
	return part[:n], err
}

// seekLine returns the offset of a line, and how many lines the file has, or 0 if it is too large to count.
func (f *fileReader) seekLine(ctx context.Context, line int) (offset int64, total int, err error) {
	const chunkSize = 64 << 10
	file := bufio.NewReaderSize(io.NewSectionReader(f.file, 0, f.size), chunkSize)
	var read, lastLineEnd int64
	for total < line-1 || offset == f.size || f.size <= maxCounted {
		chunk, err := file.Peek(chunkSize)
		if err != nil && !errors.Is(err, io.EOF) || ctx.Err() != nil {
			return 0, 0, cmp.Or(ctx.Err(), err)
		}
		if len(chunk) == 0 {
			if lastLineEnd < read {
				total++
			}
			if line > max(total, 1) {
				return 0, 0, fmt.Errorf("there is no line %d; the last is %d", line, total)
			}
			return offset, total, nil
		}
		if lines, end := f.head.SkipLines(chunk, line-1-total); lines > 0 {
			offset = read + int64(end)
		}
		if lines, end := f.head.SkipLines(chunk, math.MaxInt); lines > 0 {
			total, lastLineEnd = total+lines, read+int64(end)
		}
		read += int64(len(chunk))
		_, _ = file.Discard(len(chunk)) // it was just peeked
	}
	return offset, 0, nil
}

// decode sets the text of part, which starts at offset. It leaves out a character of which part holds only the end.
func (f *fileReader) decode(part []byte, offset int64, data *api.ReadFileData) {
	lead := min(offset, utf8.UTFMax-1)
	before, _ := f.bytes(offset-lead, lead) // without them, the character is shown as U+FFFD
	part = part[f.head.RestOfCharacter(before, part, offset):]
	if data.Truncated {
		part = part[:f.head.WholeCharacters(part)]
	}
	encoding := f.head.EncodingOf(part)
	text := string(encoding.Decode(part))
	if encoding != textfile.UTF8 {
		data.Encoding = string(encoding)
		text = strings.TrimPrefix(text, "\uFEFF")
	}
	data.Content = new(strings.ToValidUTF8(text, "\uFFFD"))
}
