package sandbox

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Offsets in the kernel's struct seccomp_data. Those of the arguments are of their low halves.
const (
	offsetCall, offsetArchitecture = 0, 4
	offsetFirst, offsetSecond      = 16, 24
)

// refusedCalls reach past the namespaces, or could undo a wall.
var refusedCalls = []uint32{
	// The session's keyring is inherited, and may hold credentials.
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
	// In a namespace of its own making, a command could drop the mounts that keep folders from being renamed.
	unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_MOVE_MOUNT, unix.SYS_OPEN_TREE, unix.SYS_FSOPEN,
	// A ring can open a socket without the call that is checked below.
	unix.SYS_IO_URING_SETUP,
}

// allowedFamilies are the kinds of socket that the network namespace confines. Others, such as vsock, reach past it.
var allowedFamilies = []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}

// seccompFilter returns the program that bubblewrap installs, in the kernel's binary form.
func seccompFilter() ([]byte, error) {
	architecture, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64}[runtime.GOARCH]
	if !known {
		return nil, fmt.Errorf("there is no sandbox on %s", runtime.GOARCH)
	}
	const otherNumbering = 0x40000000 // of x32, in which each call has a second number
	allow, refuse := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}, bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	load := func(offset uint32) []bpf.Instruction {
		return []bpf.Instruction{bpf.LoadAbsolute{Off: offset, Size: 4}}
	}
	when := func(test bpf.JumpTest, value uint32, then ...bpf.Instruction) []bpf.Instruction {
		return append([]bpf.Instruction{bpf.JumpIf{Cond: test, Val: value, SkipFalse: uint8(len(then))}}, then...)
	}
	each := func(values []uint32, then bpf.Instruction) (all []bpf.Instruction) {
		for _, value := range values {
			all = append(all, when(bpf.JumpEqual, value, then)...)
		}
		return all
	}
	program, err := bpf.Assemble(slices.Concat(
		load(offsetArchitecture), when(bpf.JumpNotEqual, architecture, refuse),
		load(offsetCall), when(bpf.JumpGreaterOrEqual, otherNumbering, refuse), each(refusedCalls, refuse),
		when(bpf.JumpEqual, unix.SYS_SOCKET, append(slices.Concat(load(offsetFirst), each(allowedFamilies, allow)), refuse)...),
		when(bpf.JumpEqual, unix.SYS_IOCTL, slices.Concat(load(offsetSecond), each([]uint32{unix.TIOCSTI, unix.TIOCLINUX}, refuse))...),
		[]bpf.Instruction{allow},
	))
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.NativeEndian, program)
}
