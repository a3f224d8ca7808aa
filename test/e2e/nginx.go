package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/need"
)

// Nginx is a running nginx that speaks HTTPS on loopback.
type Nginx struct {
	URL string
	// Dir holds its certificate, cert.pem, and its access.log.
	Dir string
	// Client trusts that certificate.
	Client *http.Client
}

// StartNginx runs site, which is written like deploy/nginx.conf, with only its port, its certificate and the server's address replaced.
func StartNginx(t testing.TB, site, upstream string) Nginx {
	program, dir := need.Program(t, "nginx", "/usr/sbin"), t.TempDir()
	// Package httptest lends a free port, a certificate for loopback, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	address, certificate := lender.Listener.Addr().String(), lender.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	require.NoError(t, err)
	site = strings.NewReplacer("listen 443", "listen "+address, "/etc/ssl/onceward", dir, "http://127.0.0.1:7420", upstream).Replace(site)
	for name, content := range map[string][]byte{
		"cert.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		"key.pem":  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		"nginx.conf": []byte(`daemon off; master_process off; pid nginx.pid; events {}
			http {
				access_log access.log;
				client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
				` + site + `
			}`),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	Command{Program: program, Args: []string{"-p", dir, "-c", "nginx.conf", "-e", "stderr"}}.Start(t)

	return Nginx{URL: lender.URL, Dir: dir, Client: lender.Client()}
}
