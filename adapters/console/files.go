package console

import (
	"net/http"
	"time"

	"github.com/onceward/onceward/adapters/httpapi"
)

// downloadFile sends a file that a call has uploaded.
func (c *Console) downloadFile(w http.ResponseWriter, v visit) error {
	download, err := c.config.Queries.Calls.Download(v.Context(), v.who, v.PathValue("id"), v.PathValue("file"), v.share)
	if err != nil {
		return err
	}
	v.ticket.ChargeAnswer(0) // sending needs no worker
	httpapi.SetDownloadHeaders(w.Header(), download.CallFile)
	// A failure leaves the body short of its Content-Length, so the browser saves nothing.
	_ = download.WriteTo(fileWriter{w, func() error { return c.config.Auth.Recheck(v.who) }})
	return nil
}

// fileWriter gives each write a deadline of its own, and fails once the sign-in has ended.
type fileWriter struct {
	w       http.ResponseWriter
	recheck func() error
}

func (f fileWriter) Write(p []byte) (int, error) {
	if err := f.recheck(); err != nil {
		return 0, err
	}
	_ = http.NewResponseController(f.w).SetWriteDeadline(time.Now().Add(writeTimeout)) // if it fails, so does the write
	return f.w.Write(p)
}
