package cli

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/atomicfile"
	"github.com/onceward/onceward/internal/userpath"
)

type filesCmd struct {
	Call  string   `arg:"" help:"The call's id (TURN.KEY)."`
	Paths []string `arg:"" optional:"" name:"path" help:"Only these files, and what is in these folders."`
	Save  string   `env:"-" xor:"output" placeholder:"FOLDER" help:"Save them in this folder, which is made if it is missing."`
	Print bool     `env:"-" xor:"output" help:"Write their bytes to standard output."`
	Force bool     `env:"-" help:"With --save, replace files that differ."`
	clientFlags
}

func (c *filesCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	files, err := client.Collect(backend.Files(ctx, c.Call))
	if err != nil {
		return err
	}
	if files, err = chooseFiles(files, c.Paths); err != nil {
		return err
	}
	if (c.Save != "" || c.Print) && slices.ContainsFunc(files, func(file api.CallFile) bool { return file.Erased }) {
		return errors.New("the call's files were erased")
	}
	switch {
	case c.Print:
		return c.printFiles(ctx, stdio, backend, files)
	case c.Save != "":
		if err := c.saveFiles(ctx, stdio, backend, files); err != nil {
			return err
		}
	}
	return table[api.CallFile]{header: []string{"ID", "SIZE", "PATH"}, row: fileRow, empty: "The call has no files."}.print(stdio, c.outputFlags, each(files))
}

func fileRow(file api.CallFile) []string {
	size := humanize.IBytes(uint64(file.Size))
	switch {
	case file.Erased:
		return []string{file.ID, size, "(erased)"}
	case file.Kind == api.UploadFolder:
		return []string{file.ID, "", file.Path + "/"}
	default:
		return []string{file.ID, size, file.Path}
	}
}

// chooseFiles returns, in the order of their paths, the files at or below one of paths, or all if there are none.
func chooseFiles(files []api.CallFile, paths []string) ([]api.CallFile, error) {
	slices.SortStableFunc(files, func(a, b api.CallFile) int { return strings.Compare(a.Path, b.Path) })
	isAt := func(file api.CallFile, path string) bool {
		return strings.HasPrefix(file.Path+"/", strings.TrimSuffix(path, "/")+"/")
	}
	for _, path := range paths {
		if !slices.ContainsFunc(files, func(file api.CallFile) bool { return isAt(file, path) }) {
			return nil, fmt.Errorf("the call has no file %q; leave out the path to list those that it has", path)
		}
	}
	return slices.DeleteFunc(files, func(file api.CallFile) bool {
		return len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return isAt(file, path) })
	}), nil
}

func (c *filesCmd) printFiles(ctx context.Context, stdio Stdio, backend *client.Backend, files []api.CallFile) error {
	if isTerminal(stdio.Out) {
		return usageError("a file's bytes could control the terminal; send them to a pipe or a file, or use --save")
	}
	for _, file := range files {
		if file.Kind == api.UploadFile {
			if err := backend.Download(ctx, c.Call, file, stdio.Out); err != nil {
				return fmt.Errorf("%q: %w", file.Path, err)
			}
		}
	}
	return nil
}

// saveFiles saves all that it can, and then says what it could not.
func (c *filesCmd) saveFiles(ctx context.Context, stdio Stdio, backend *client.Backend, files []api.CallFile) error {
	dir, err := userpath.Absolute(c.Save)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var total int64
	for _, file := range files {
		total += file.Size
	}
	bar := stdio.progress("Saving", max(total, 1))
	defer bar.Close()
	var faults []error
	for _, file := range files {
		err := saveFile(root, file, c.Force, func(w io.Writer) error { return backend.Download(ctx, c.Call, file, io.MultiWriter(w, bar)) })
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			faults = append(faults, fmt.Errorf("cannot save %q: %w", file.Path, err))
		}
	}
	return errors.Join(faults...)
}

// saveFile writes a file whole or not at all. Its path came from another computer, so
// it is opened only through root, which neither a name nor a link can lead out of.
func saveFile(root *os.Root, file api.CallFile, replace bool, download func(io.Writer) error) error {
	name, err := filepath.Localize(file.Path)
	if err != nil {
		return errors.New("this system does not allow the name")
	}
	if file.Kind == api.UploadFolder {
		return root.MkdirAll(name, 0o777)
	}
	if info, err := root.Lstat(name); err == nil {
		if info.Mode().IsRegular() && info.Size() == file.Size && digestOf(root, name) == file.SHA256 {
			return nil // so that an interrupted save can be run again
		} else if !replace {
			return errors.New("it exists, and differs; --force replaces it")
		}
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return atomicfile.Replace(root, name, 0o666, func(temp *os.File) error { return download(temp) })
}

// digestOf returns the SHA-256 of a file in hex, or "" if it cannot be read.
func digestOf(root *os.Root, name string) string {
	file, err := root.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	digest := sha256.New()
	if _, err := io.Copy(digest, file); err != nil {
		return ""
	}
	return hex.EncodeToString(digest.Sum(nil))
}
