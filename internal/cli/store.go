package cli

import (
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/server"
)

// storeFlags are those of every command that opens the store itself.
type storeFlags struct {
	dataFlag
	DB      string   `name:"db" placeholder:"URL" help:"A postgres:// database to use instead of SQLite."`
	Log     string   `placeholder:"URL" help:"An esdb:// EventStoreDB to keep the log in. All else stays in the data folder or --db."`
	SealKey []string `placeholder:"KEY" help:"The key that seals content (32 bytes, base64), then any that it replaces. Needed with --db; otherwise made in the data folder."`
}

func (f storeFlags) storage() (server.StorageConfig, error) {
	config := server.StorageConfig{Data: f.dir(), DB: f.DB, LogURL: f.Log}
	for _, text := range f.SealKey {
		key, err := content.ParseSealKey(text)
		if err != nil {
			return config, usageError("--seal-key: %w", err)
		}
		config.SealKeys = append(config.SealKeys, key)
	}
	return config, nil
}
