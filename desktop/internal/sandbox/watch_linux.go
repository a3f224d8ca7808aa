package sandbox

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// maxWatches leaves most of the user's inotify watches to their editor.
const maxWatches = 20_000

// localFileSystems are those whose every change passes through this kernel, and so is reported.
var localFileSystems = []int64{
	unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC,
	0x2fc12fc1, // ZFS
}

// watcher tells whether any entry of some folders has been made, removed or renamed. The zero watcher watches none.
type watcher struct {
	inotify *int
	watches map[int]bool
	// blind is set once a folder could not be watched.
	blind bool
}

// mayHaveChanged reports whether something may have changed since it was last called.
func (w *watcher) mayHaveChanged() (changed bool) {
	if w.inotify == nil {
		return true
	}
	var events [4096]byte
	for {
		n, err := unix.Read(*w.inotify, events[:])
		if n <= 0 {
			return changed || !errors.Is(err, unix.EAGAIN)
		}
		changed = true
		for rest := events[:n]; len(rest) > 0; rest = rest[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(rest[12:]):] {
			if binary.NativeEndian.Uint32(rest[4:])&unix.IN_IGNORED != 0 { // its folder is gone
				delete(w.watches, int(binary.NativeEndian.Uint32(rest)))
			}
		}
	}
}

func (w *watcher) watch(folder string) {
	if w.blind {
		return
	}
	if err := w.add(folder); err != nil && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR) && !errors.Is(err, unix.EACCES) {
		w.close()
	}
}

func (w *watcher) add(folder string) error {
	if w.inotify == nil {
		fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
		if err != nil {
			return err
		}
		w.inotify, w.watches = &fd, map[int]bool{}
	}
	var system unix.Statfs_t
	if err := unix.Statfs(folder, &system); err != nil {
		return err
	}
	if len(w.watches) == maxWatches || !slices.Contains(localFileSystems, int64(system.Type)) { //nolint:unconvert // its type differs by architecture
		return errors.ErrUnsupported
	}
	const changes = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ATTRIB | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF
	id, err := unix.InotifyAddWatch(*w.inotify, folder, changes|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW)
	if err == nil {
		w.watches[id] = true
	}
	return err
}

func (w *watcher) close() {
	if w.inotify != nil {
		_ = unix.Close(*w.inotify) // nothing is written to it
	}
	*w = watcher{blind: true}
}

// boundSockets returns the paths of this computer's Unix sockets. A read-only mount does not keep a command from connecting to one.
func boundSockets() (paths []string) {
	table, _ := os.ReadFile("/proc/net/unix") // without it, those in the root are still found by the scan
	for line := range strings.Lines(string(table)) {
		if _, path, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); ok {
			paths = append(paths, "/"+path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
