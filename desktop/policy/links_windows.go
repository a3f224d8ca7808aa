package policy

import "io/fs"

// hasHardLinks cannot tell on Windows, where a file must be opened to count its names.
func hasHardLinks(fs.FileInfo) bool { return false }
