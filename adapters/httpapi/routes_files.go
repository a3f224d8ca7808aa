package httpapi

import (
	"cmp"
	"mime"
	"net/http"
	"reflect"
	"strconv"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/domain/access"
)

const bytesType = "application/octet-stream"

func (a *API) fileRoutes() {
	const details = "The body is the file's bytes. The call must be running, or the answer is 410. Repeating an upload stores nothing more."
	kind := parameter{name: "kind", of: reflect.TypeFor[api.UploadKind](), required: true, meaning: "A folder has no body."}
	token := parameter{name: "executionToken", meaning: "The token of the claim, unless the header has it."}
	upload(a, route{
		path: "/api/desktop/tool/import", id: "desktopUpload", action: access.ActAsDesktop, cost: costsIfRefused,
		summary: "Upload a file or a folder of a call", details: details,
		query: []parameter{
			deviceParameter, {name: "toolCallId", required: true, meaning: "The call's id."}, kind, token,
			{name: "sourceName", required: true, meaning: "The name of the file or folder that is imported."},
			{name: "relativePath", meaning: "The path below the source, with forward slashes. Empty for the source itself."},
		},
	}, func(r *request) (call, path string, err error) {
		if path = r.query.Get("sourceName"); r.query.Get("relativePath") != "" {
			path += "/" + r.query.Get("relativePath")
		}
		return r.query.Get("toolCallId"), path, r.asDevice(r.query.Get("deviceId"))
	})
	upload(a, route{
		path: "/v1/calls/{call}/files", id: "uploadFile", action: access.Run,
		summary: "Upload a file or a folder of a call that the backend runs", details: details,
		query: []parameter{{name: "path", required: true, meaning: "Relative, with forward slashes."}, kind, token},
	}, func(r *request) (call, path string, err error) { return r.path("call"), r.query.Get("path"), nil })

	list(a, route{
		path: "/v1/calls/{call}/files", id: "listFiles", action: access.Read,
		summary: "List the files and folders that a call has uploaded",
	}, func(r *request, paging api.Paging) (api.Page[api.CallFile], error) {
		return a.queries.Calls.Files(r.ctx, r.caller, r.path("call"), paging)
	})
	stream(a, route{
		method: http.MethodGet, path: "/v1/calls/{call}/files/{file}", id: "downloadFile", action: access.Read, streams: bytesType,
		summary: "Download a file that a call has uploaded",
	}, func(r *request) error {
		download, err := a.queries.Calls.Download(r.ctx, r.caller, r.path("call"), r.path("file"), r.share)
		if err != nil {
			return err
		}
		out := r.startStream(bytesType)
		SetDownloadHeaders(r.w.Header(), download.CallFile)
		return download.WriteTo(out)
	})
}

// upload adds a route that takes the bytes of a file. locate reads which call and path it is for.
func upload(a *API, rt route, locate func(*request) (call, path string, err error)) {
	rt.method, rt.uploads, rt.out = http.MethodPut, true, reflect.TypeFor[api.CallFile]()
	stream(a, rt, func(r *request) error {
		call, path, err := locate(r)
		if err != nil {
			return err
		}
		if size := r.http.ContentLength; size < 0 || size > smallBody {
			if !a.files.TryAcquire(1) {
				return errUploadsFull
			}
			defer a.files.Release(1)
		}
		file, err := a.commands.Calls.Upload(r.ctx, r.caller, call, commands.FileUpload{
			Upload:         api.Upload{Path: path, Kind: api.UploadKind(r.query.Get("kind"))},
			ExecutionToken: cmp.Or(r.http.Header.Get(api.ExecutionTokenHeader), r.query.Get("executionToken")),
			Size:           r.http.ContentLength, Body: r.fileBody(),
		})
		if err != nil {
			return err
		}
		return a.answer(r.share, r.ticket, r.w, http.StatusOK, jsonType, &file)
	})
}

// SetDownloadHeaders makes a browser save an answer under the file's name, and never show or run it.
func SetDownloadHeaders(header http.Header, file api.CallFile) {
	header.Set("Content-Type", bytesType)
	header.Set("Content-Length", strconv.FormatInt(file.Size, 10))
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	header.Set("Content-Security-Policy", "sandbox")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
}
