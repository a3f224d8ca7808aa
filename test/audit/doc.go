// Package audit tests history, exports and erasure against whole servers on real stores.
package audit
