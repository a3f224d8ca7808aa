package files

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/atomicfile"
)

func checkWrite(args api.WriteFileArgs) error {
	// A model that must send every argument may send "" for the one that it does not mean.
	neither := args.Content == nil && args.ContentBase64 == nil
	both := args.Content != nil && *args.Content != "" && len(args.ContentBase64) > 0
	if args.Path == "" || neither || both {
		return invalid("give a path, and either content or contentBase64")
	}
	return nil
}

func (t tools) write(ctx context.Context, target tool.Target, args api.WriteFileArgs) (api.WriteFileData, error) {
	content := contentOf(args)
	err := t.change(ctx, target, true, func(*os.File) ([]byte, error) { return content, nil })
	return api.WriteFileData{BytesWritten: len(content)}, err
}

func contentOf(args api.WriteFileArgs) []byte {
	if len(args.ContentBase64) == 0 && args.Content != nil {
		return []byte(*args.Content)
	}
	return args.ContentBase64
}

// change gives the target the content that next returns for its present file. With
// create, it makes what is missing, and next then gets nil.
func (t tools) change(ctx context.Context, target tool.Target, create bool, next func(old *os.File) ([]byte, error)) error {
	select {
	case t.writeLock <- struct{}{}:
		defer func() { <-t.writeLock }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return invalid("it was stopped before it wrote")
	}
	if !t.isAsShown(target) {
		return invalid("the file changed after the user was shown this change; read it again first")
	}
	fence := t.fence()
	dir, name, err := fence.parent(target.Path, create)
	if err != nil {
		return err
	}
	defer dir.Close()
	seen, err := fence.look(dir, name)
	if create && errors.Is(err, fs.ErrNotExist) {
		content, err := next(nil)
		if err != nil {
			return err
		}
		return createFile(dir, name, content)
	} else if err != nil {
		return err
	}
	old, info, err := open(dir, seen)
	if err != nil {
		return err
	}
	defer old.Close()
	if info.Mode().Perm()&0o200 == 0 { // a rename would not ask
		return errors.New("the file is read-only")
	}
	content, err := next(old)
	if err != nil {
		return err
	}
	return atomicfile.Rewrite(dir, name, old, content)
}

func createFile(dir *os.Root, name string, content []byte) error {
	err := atomicfile.Replace(dir, name, 0o666, func(file *os.File) error {
		_, err := file.Write(content)
		return err
	})
	if err != nil {
		return err
	}
	return atomicfile.SyncDir(dir)
}
