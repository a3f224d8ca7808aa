package files

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/onceward/onceward/internal/atomicfile"
)

type writeArgs struct {
	Path          string  `json:"path"`
	Content       *string `json:"content"`
	ContentBase64 []byte  `json:"contentBase64"`
}

type writeData struct {
	BytesWritten int `json:"bytesWritten"`
}

func checkWrite(args writeArgs) error {
	if args.Path == "" || (args.Content == nil) == (args.ContentBase64 == nil) {
		return invalid("give a path, and either content or contentBase64")
	}
	return nil
}

func (s scope) write(ctx context.Context, target string, args writeArgs) (data writeData, err error) {
	if err := checkWrite(args); err != nil {
		return data, err
	}
	content := args.ContentBase64
	if args.Content != nil {
		content = []byte(*args.Content)
	}
	defer func() { err = about(args.Path, err) }()
	fence := s.fence()
	dir, name, err := fence.parent(target, true)
	if err != nil {
		return data, err
	}
	defer dir.Close()
	old, err := fence.look(dir, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return data, err
	case !old.Mode().IsRegular():
		return data, errNotFile
	case old.Mode().Perm()&0o200 == 0: // a rename would not ask
		return data, errors.New("the file is read-only")
	}
	err = atomicfile.Replace(dir, name, 0o666, func(file *os.File) error {
		if old != nil {
			if err := file.Chmod(old.Mode().Perm()); err != nil {
				return err
			}
		}
		_, err := file.Write(content)
		return errors.Join(err, ctx.Err())
	})
	if err != nil {
		return data, err
	}
	return writeData{len(content)}, atomicfile.SyncDir(dir)
}
