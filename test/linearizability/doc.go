// Package linearizability has clients race each other against real servers, and
// checks that what they were told fits one order of their requests: submits,
// claims, renewals, results, Stop, and the holds and line of a slot.
package linearizability
