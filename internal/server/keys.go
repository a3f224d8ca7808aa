package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/onceward/onceward/internal/atomicfile"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/content"
)

// The files of the data folder that hold the keys which a node makes itself.
const (
	AdminKeyFile = "admin.key"
	SealKeyFile  = "seal.key"
)

// unseal returns the store's secret.
func (s *Storage) unseal(ctx context.Context) (content.Secret, error) {
	keys, err := s.sealKeys(ctx)
	if err != nil {
		return content.Secret{}, err
	}
	return content.Unlock(ctx, s.Store.Settings, keys)
}

// sealKeys returns the keys that were configured, or else the one in the data folder.
func (s *Storage) sealKeys(ctx context.Context) ([]content.SealKey, error) {
	if len(s.config.SealKeys) > 0 {
		return s.config.SealKeys, nil
	}
	if s.Store.Shared {
		return nil, errors.New("a shared database needs --seal-key, the same on every node; make one with `openssl rand -base64 32`")
	}
	if _, err := ReadKey(s.config.Data, SealKeyFile); errors.Is(err, fs.ErrNotExist) {
		// A new key would open nothing, and its file would pass for the one to keep safe.
		if sealed, err := content.HasSecret(ctx, s.Store.Settings); err != nil {
			return nil, err
		} else if sealed {
			return nil, fmt.Errorf("this store is sealed with a key that its data folder does not hold: give --seal-key, or put the key in %s there", SealKeyFile)
		}
	}
	text, err := loadOrCreateKey(s.config.Data, SealKeyFile, content.NewSealKey().Base64())
	if err != nil {
		return nil, err
	}
	key, err := content.ParseSealKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s in the data folder: %w", SealKeyFile, err)
	}
	return []content.SealKey{key}, nil
}

func adoptAdminKey(ctx context.Context, n *Node) (err error) {
	if n.AdminKey = n.Config.AdminKey; n.AdminKey == "" {
		if n.AdminKey, err = loadOrCreateKey(n.Config.Data, AdminKeyFile, auth.NewKey()); err != nil {
			return err
		}
	}
	return n.Broker.Commands.Credentials.AdoptAdminKey(ctx, n.AdminKey)
}

// ReadKey returns the key in a file of the data folder, however an editor saved it.
func ReadKey(dir, name string) (string, error) {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}
	key := strings.Trim(string(text), "\ufeff \t\r\n")
	if key == "" {
		return "", fmt.Errorf("%s in the data folder is empty; put the key back, or delete the file", name)
	}
	return key, nil
}

// loadOrCreateKey returns the key in a file of the data folder, first storing fresh there if it has none.
func loadOrCreateKey(dir, name, fresh string) (string, error) {
	key, err := ReadKey(dir, name)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	if err = os.MkdirAll(dir, 0o700); err == nil {
		err = atomicfile.Create(filepath.Join(dir, name), func(file *os.File) error {
			_, err := file.WriteString(fresh + "\n")
			return err
		})
	}
	if err != nil && !errors.Is(err, fs.ErrExist) { // another node's key stands
		return "", fmt.Errorf("keep a new key in the data folder: %w", err)
	}
	return ReadKey(dir, name)
}
