//go:build unix

package sqlite

import "syscall"

// unlockedVFS is SQLite's way to open a file without locks.
const unlockedVFS = "unix-none"

// mayWrite asks without opening the file, since closing it would end all the process's locks on it.
func mayWrite(path string) bool {
	const writeOK = 2
	return syscall.Access(path, writeOK) == nil
}
