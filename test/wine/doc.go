// Package wine runs the Windows build under Wine: the main job, cmd.exe's
// peculiarities, Stop, and recovery from the journal after a crash.
package wine
