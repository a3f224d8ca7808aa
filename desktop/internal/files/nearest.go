package files

// nearestPart returns where in text the len(want) bytes start that are most like want, and
// how many pairs of neighbouring bytes the two share. It takes one pass over text.
func nearestPart(text, want string) (start, shared int) {
	const buckets = 1 << 12
	pairAt := func(s string, i int) int { return (int(s[i])*67 + int(s[i+1])) % buckets }
	// lacking counts the pairs of want, less those in the window.
	var lacking [buckets]int32
	window := max(len(want)-1, 0)
	for i := range window {
		lacking[pairAt(want, i)]++
	}
	inWindow := 0
	for i := range len(text) - 1 {
		if lacking[pairAt(text, i)]--; lacking[pairAt(text, i)] >= 0 {
			inWindow++
		}
		if left := i - window; left >= 0 {
			if lacking[pairAt(text, left)]++; lacking[pairAt(text, left)] > 0 {
				inWindow--
			}
		}
		if inWindow > shared {
			start, shared = max(0, i+1-window), inWindow
		}
	}
	return start, shared
}

// likeness is 1 for names that are the same, and 0 for names with nothing in common.
func likeness(a, b string) float64 {
	_, shared := nearestPart("/"+a+"/", "/"+b+"/")
	return 2 * float64(shared) / float64(len(a)+len(b)+2)
}
