package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

const importSchema = `{"type":"object","additionalProperties":false,"required":["path","glob","includeIgnored"],"properties":{
"path":{"type":"string"},
"glob":{"type":["string","null"],"description":"Files of a folder: *.png, out/**, !*.log."},
"includeIgnored":{"type":["boolean","null"],"description":"Disregard .gitignore."}}}`

// importWorkers is how many files of one import are open and on their way at a time.
const importWorkers = 4

// importTool changes nothing on this computer, and yet is not read-only: one call can send a whole root away.
func (t tools) importTool(where string) tool.Tool {
	uploadingTo := func(files tool.Files) tool.Tool {
		return define(t, tool.Reads, checkImport, importer{t, files}.run, tool.Tool{
			Name: api.ImportFilesTool, InputSchema: api.JSON(importSchema),
			Description: "Upload a file or a folder from the user's computer, to be downloaded from this call's files. It returns no content." + where,
		})
	}
	defined := uploadingTo(nil)
	defined.ReadOnly, defined.Annotations = false, api.JSON(`{"readOnlyHint":false,"destructiveHint":false}`)
	defined.Run = func(ctx context.Context, call tool.Call) tool.Result {
		result := uploadingTo(call.Files).Run(ctx, call)
		if data, ok := result.Data.(api.ImportFilesData); ok {
			data.Call = call.ID
			result.Message, result.Data = describeImport(data), data
		}
		return result
	}
	return defined
}

func checkImport(args api.ImportFilesArgs) error {
	if args.Path == "" {
		return invalid("give a path")
	}
	return checkGlob("glob", args.Glob)
}

func describeImport(data api.ImportFilesData) string {
	message := fmt.Sprintf("Uploaded %s (%s) to the call %s.", english.Plural(data.Files, "file", ""), humanize.IBytes(uint64(data.Bytes)), data.Call)
	for _, left := range data.Skipped {
		message += fmt.Sprintf(" Skipped %d (%s).", left.Count, left.Reason)
	}
	return message
}

// importer is one call of the import tool.
type importer struct {
	tools
	files tool.Files
}

// run goes through the source twice, so that one which is too large uploads nothing.
func (m importer) run(ctx context.Context, target tool.Target, args api.ImportFilesArgs) (api.ImportFilesData, error) {
	planned, err := m.each(ctx, target, args, func(string, visited) error { return nil })
	if err != nil {
		return planned, err
	}
	uploads, uploading := errgroup.WithContext(ctx)
	uploads.SetLimit(importWorkers)
	data, err := m.each(uploading, target, args, func(path string, v visited) error {
		upload := func() (api.CallFile, error) { return m.files.AddFolder(uploading, path) }
		if !v.info.IsDir() {
			file, _, err := open(v.dir.Root, v.entry)
			if err != nil {
				return err
			}
			upload = func() (api.CallFile, error) {
				defer file.Close()
				return m.files.AddFile(uploading, path, file, v.info.Size())
			}
		}
		uploads.Go(func() error {
			if _, err := upload(); err != nil {
				return fmt.Errorf("the upload of %.300q failed, and those before it stay with the call: %w", path, err)
			}
			return nil
		})
		return nil
	})
	return data, cmp.Or(uploads.Wait(), err)
}

// each passes take the source and all that is to be imported below it, with the path of its
// upload, and counts them. An entry below the source for which take fails is skipped as unreadable.
func (m importer) each(ctx context.Context, target tool.Target, args api.ImportFilesArgs, take func(path string, v visited) error) (api.ImportFilesData, error) {
	data := api.ImportFilesData{Name: sourceName(target)}
	w := walker{fence: m.fence(), target: target, verdict: m.rules.Entries(target), glob: newSearchGlob(args.Glob), includeIgnored: args.IncludeIgnored}
	parent, source, err := w.find(target.Path)
	if err != nil {
		return data, err
	}
	defer parent.Close()
	add := func(v visited) error {
		err := take(path.Join(data.Name, v.relative), v)
		if err == nil && v.info.IsDir() {
			data.Folders++
		} else if err == nil {
			data.Files, data.Bytes = data.Files+1, data.Bytes+v.info.Size()
		}
		return err
	}
	if err := add(visited{entry: source, dir: &sharedFolder{Root: parent}}); err != nil || !source.info.IsDir() {
		return data, cmp.Or(err, checkImportSize(data))
	}
	dir, err := enter(parent, source)
	if err != nil {
		return data, err
	}
	walking, stop := context.WithCancel(ctx)
	defer stop()
	var left skipped
	w.visit = func(v visited) {
		if v.skip = cmp.Or(v.skip, importSkip(data.Name, v)); v.skip == "" && add(v) != nil {
			v.skip = api.SkipUnreadable
		}
		if v.skip != "" {
			left.add(args.Path, v)
		} else if checkImportSize(data) != nil {
			stop()
		}
	}
	err = w.walk(walking, dir)
	data.Skipped = left
	return data, cmp.Or(checkImportSize(data), err)
}

// sourceName returns the last name of the target as the call spelled it, which for a link is not the real one.
func sourceName(target tool.Target) string {
	if named := cmp.Or(target.Named, target.Path); filepath.Dir(named) != named {
		return strings.ToValidUTF8(filepath.Base(named), "\uFFFD")
	}
	return "root"
}

// importSkip says why an entry that the walk has let through cannot be uploaded, if so.
func importSkip(source string, v visited) api.SkipReason {
	switch {
	case v.info == nil:
		return api.SkipUnreadable
	case v.info.Mode()&fs.ModeSymlink != 0:
		return api.SkipLink
	case v.name == ".git":
		return api.SkipIgnored
	case !v.info.IsDir() && !v.info.Mode().IsRegular(), api.Upload{Path: path.Join(source, v.relative), Kind: api.UploadFile}.Check() != nil:
		return api.SkipUnreadable
	default:
		return ""
	}
}

func checkImportSize(data api.ImportFilesData) error {
	if data.Files+data.Folders > onceward.MaxFilesPerCall || data.Bytes > onceward.MaxFileBytesPerCall {
		return fmt.Errorf("it is over a call's limit of %d files and folders, or of %d MiB; import a part of it, or give a glob",
			onceward.MaxFilesPerCall, onceward.MaxFileBytesPerCall>>20)
	}
	return nil
}
