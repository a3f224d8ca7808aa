// Package released checks that this build reads whole what earlier releases stored.
//
// Each folder of testdata was made by make.sh with the binary of that release. Its
// keys and tokens were made for it alone, and open nothing else.
package released
