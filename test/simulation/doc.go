// Package simulation runs whole deployments on a fake clock, under faults that a
// seed decides, and checks each of Onceward's promises against what really ran.
//
// The commands, the live view, the deadline processor, the HTTP handlers, the Go
// client and the desktop executor are the production code. The store, the
// network, the desktop's disk and its tools are simulated: each of their
// operations is a step, and a scheduler releases one step at a time.
//
//	go test ./test/simulation                           # 50 seeds; 1,000 if CI=true
//	go test ./test/simulation -run Promises -first 42 -seeds 1 -v   # one seed, with its story
//	make simulate                                       # 100,000 seeds
//	make guards                                         # removes guards one at a time; each must break a promise
package simulation
