package postgres

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// unescapedPassword matches a URL whose password has an unescaped @ or /. The rest of the
// password would be read as a host or database, which errors name.
var unescapedPassword = regexp.MustCompile(`^\w+://[^@/]*[@/][^@?]*@`)

// validPrefix matches a PostgreSQL URL, or keyword=value pairs. The driver would take
// any other URL with a query for one odd keyword, and connect to its default server.
var validPrefix = regexp.MustCompile(`^(postgres(ql)?://|\w+\s*=)`)

// parse reads a connection string and fills in defaults. Its errors quote no
// part of it, since a password cannot be told from the rest of a malformed one.
func parse(url string) (*pgxpool.Config, error) {
	url = strings.TrimSpace(url)
	config, err := pgxpool.ParseConfig(url)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the PostgreSQL URL names a file that cannot be read: %w", file)
	}
	if err != nil || unescapedPassword.MatchString(url) || !validPrefix.MatchString(url) {
		return nil, errors.New("the PostgreSQL URL is not valid: write postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
			"percent-encode any punctuation in the password, and check the options after the ?")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = 8
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = 2 * time.Second // for each host
	}
	if conn.ValidateConnect == nil {
		// A standby would answer reads with what it has so far.
		conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "onceward"
	}
	// This mode names no statement, and still takes one round trip in binary.
	conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	return config, nil
}
