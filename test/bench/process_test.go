package bench_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// mebibytes returns a figure of /proc/PID/status (VmRSS for now, VmHWM for the peak), or 0 once the process has ended.
func mebibytes(pid int, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := regexp.MustCompile(field + `:\s+(\d+)`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	return must(strconv.ParseFloat(string(match[1]), 64)) / 1024
}

// cpuTime returns how long the process has run, in user and kernel mode.
func cpuTime(pid int) time.Duration {
	const tick = 10 * time.Millisecond
	fields := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))))
	return time.Duration(must(strconv.Atoi(fields[13]))+must(strconv.Atoi(fields[14]))) * tick
}

// bytesWritten returns how much the process has sent to disks.
func bytesWritten(pid int) int64 {
	counts := must(os.ReadFile(fmt.Sprintf("/proc/%d/io", pid)))
	return must(strconv.ParseInt(string(regexp.MustCompile(`(?m)^write_bytes: (\d+)`).FindSubmatch(counts)[1]), 10, 64))
}
