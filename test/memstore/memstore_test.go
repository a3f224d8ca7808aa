package memstore_test

import (
	"testing"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/memstore"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, func(*testing.T) store.Store { return memstore.New() }, conformance.Gapless)
}
