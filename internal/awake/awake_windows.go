package awake

import (
	"runtime"

	"golang.org/x/sys/windows"
)

var setThreadExecutionState = windows.NewLazySystemDLL("kernel32.dll").NewProc("SetThreadExecutionState")

// inhibit makes its request on a thread of its own, since Windows keeps it for a thread.
func inhibit() (release func(), err error) {
	const continuous, systemRequired = 0x80000000, 0x1
	asked, released := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if previous, _, err := setThreadExecutionState.Call(continuous | systemRequired); previous == 0 {
			asked <- err
			return
		}
		asked <- nil
		<-released
		_, _, _ = setThreadExecutionState.Call(continuous) // it has just worked
	}()
	if err := <-asked; err != nil {
		return nil, err
	}
	return func() { close(released) }, nil
}
