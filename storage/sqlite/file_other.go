//go:build !unix

package sqlite

// unlockedVFS is SQLite's way to open a file without locks.
const unlockedVFS = "win32-none"

// mayWrite leaves it to SQLite to find out what an access list forbids.
func mayWrite(string) bool { return true }
