package content

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"strings"

	"github.com/onceward/onceward/internal/store"
)

const secretSetting = "secret"

// SealKey is the operator's key. It seals the store's own Secret, which seals the content.
type SealKey [32]byte

// NewSealKey returns a random key.
func NewSealKey() (key SealKey) {
	_, _ = rand.Read(key[:]) // it never fails
	return key
}

// ParseSealKey reads a key in base64, ignoring white space around it.
func ParseSealKey(text string) (SealKey, error) {
	raw, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil || len(raw) != len(SealKey{}) {
		return SealKey{}, errors.New("a seal key is 32 bytes in base64; make one with `openssl rand -base64 32`")
	}
	return SealKey(raw), nil
}

// Base64 returns the key as ParseSealKey reads it.
func (k SealKey) Base64() string { return base64.StdEncoding.EncodeToString(k[:]) }

// Secret is the root of every key that a deployment uses. The store keeps it sealed.
type Secret [32]byte

// Derive returns the key for one purpose. It is the same on every node, and outlasts a change of SealKey.
func (s Secret) Derive(purpose string) [32]byte { return sum(newMAC(s), purpose) }

// Unlock returns the store's Secret, making one if the store is new. keys holds
// the current key first. If only a later one opens the Secret, it is sealed anew
// under the first: that is how the key is changed.
func Unlock(ctx context.Context, settings store.Settings, keys []SealKey) (Secret, error) {
	if len(keys) == 0 {
		return Secret{}, errors.New("no seal key was given")
	}
	current, fresh := newSealer(keys[0]), NewSealKey()
	sealed, err := settings.Establish(ctx, secretSetting, current.seal(fresh[:], []byte(secretSetting)))
	if err != nil {
		return Secret{}, fmt.Errorf("read the store's secret: %w", err)
	}
	for i, key := range keys {
		secret, err := newSealer(key).open(sealed, []byte(secretSetting))
		if err != nil {
			continue
		}
		if i > 0 {
			err = settings.Replace(ctx, secretSetting, current.seal(secret, []byte(secretSetting)))
		}
		return Secret(secret), err
	}
	return Secret{}, errors.New("the seal key is not the one that this store was sealed with; give that one, or both as NEW,OLD to change it")
}

// HasSecret reports whether a store has its Secret already, so that no new key could unlock it.
func HasSecret(ctx context.Context, settings store.Settings) (bool, error) {
	all, err := settings.All(ctx)
	return len(all[secretSetting]) > 0, err
}

func newMAC(key [32]byte) hash.Hash { return hmac.New(sha256.New, key[:]) }

func sum(mac hash.Hash, text string) [32]byte {
	mac.Reset()
	mac.Write([]byte(text))
	return [32]byte(mac.Sum(nil))
}
