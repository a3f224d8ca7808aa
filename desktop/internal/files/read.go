package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"unicode/utf8"
)

const maxRead = 1 << 20

type readArgs struct {
	Path   string `json:"path"`
	Offset int64  `json:"offset"`
	Limit  int64  `json:"limit"`
}

type readData struct {
	Content       *string `json:"content,omitzero"`
	ContentBase64 []byte  `json:"contentBase64,omitzero"`
	Size          int64   `json:"size"`
	Truncated     bool    `json:"truncated"`
	NextOffset    int64   `json:"nextOffset,omitzero"`
}

func checkRead(args readArgs) error {
	if args.Path == "" || args.Offset < 0 || args.Limit < 0 {
		return invalid("give a path, and no negative offset or limit")
	}
	return nil
}

func (s scope) read(_ context.Context, target string, args readArgs) (data readData, err error) {
	if err := checkRead(args); err != nil {
		return data, err
	}
	defer func() { err = about(args.Path, err) }()
	fence := s.fence()
	dir, name, err := fence.parent(target, false)
	if err != nil {
		return data, err
	}
	defer dir.Close()
	file, info, err := fence.open(dir, name)
	if err != nil {
		return data, err
	}
	defer file.Close()
	part := make([]byte, min(cmp.Or(args.Limit, maxRead), maxRead, max(0, info.Size()-args.Offset)))
	n, err := file.ReadAt(part, args.Offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return data, err
	}
	part = part[:n]
	data = readData{Size: info.Size(), Truncated: args.Offset+int64(n) < info.Size()}
	if data.Truncated {
		part = wholeCharacters(part)
		data.NextOffset = args.Offset + int64(len(part))
	}
	if utf8.Valid(part) {
		data.Content = new(string(part))
	} else {
		data.ContentBase64 = part
	}
	return data, nil
}

// wholeCharacters drops the start of a last character that a cut has split, if the rest is text.
func wholeCharacters(part []byte) []byte {
	for end := len(part); end > max(0, len(part)-utf8.UTFMax); end-- {
		if utf8.Valid(part[:end]) {
			return part[:end]
		}
	}
	return part
}
