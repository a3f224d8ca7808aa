package bench_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

// BenchmarkFiles moves a file of 100 MiB from a desktop to the server and on to a reader, in
// turns with a plain HTTP upload of the same file to a handler that writes it out and syncs it.
func BenchmarkFiles(b *testing.B) {
	size := int64(scaled(100 << 20))
	plain := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		file := must(os.CreateTemp(b.TempDir(), ""))
		must(io.Copy(file, r.Body))
		check(errors.Join(file.Sync(), file.Close()))
	}))
	defer plain.Close()
	s := e2e.Serve(b)
	d := s.Desktop("user", "--allow", api.ImportFilesTool)
	turn, path := s.Turn("user", d.ID), filepath.Join(d.Root, "file")
	source := must(os.Create(path))
	defer source.Close()
	must(io.CopyN(source, rand.Reader, size))
	check(source.Sync())

	var theirs, ours, downloads samples
	for range *rounds {
		request := must(http.NewRequestWithContext(b.Context(), http.MethodPut, plain.URL, io.NewSectionReader(source, 0, size)))
		request.ContentLength = size
		theirs = append(theirs, timed(func() { check(must(plain.Client().Do(request)).Body.Close()) }))
		var call api.Call
		ours = append(ours, timed(func() {
			call = succeed(b, s.Admin, turn, api.Submit{Tool: api.ImportFilesTool, Args: must(api.Marshal(api.ImportFilesArgs{Path: "file"}))})
		}))
		file := must(client.Collect(s.Admin.Files(b.Context(), call.ID)))[0]
		downloads = append(downloads, timed(func() { check(s.Admin.Download(b.Context(), call.ID, file, io.Discard)) }))
	}
	speed := func(taken samples) float64 { return float64(size) / (1 << 20) / taken.quantile(0.5).Seconds() }
	note(fmt.Sprintf("Import of a file of %d MiB", size>>20), "%.0f MiB/s against a plain upload's %.0f MiB/s (%.2fx)", speed(ours), speed(theirs), speed(ours)/speed(theirs))
	note("Its download", "%.0f MiB/s", speed(downloads))
	note("Memory, after those", "the server %.0f MiB at its peak, the desktop %.0f MiB", mebibytes(s.Pid(), "VmHWM"), mebibytes(d.Pid(), "VmHWM"))
}
