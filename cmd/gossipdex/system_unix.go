//go:build unix

package main

import (
	"io/fs"
	"os"
	"syscall"
)

// handOver replaces this process with the program, which so gets its signals and sets its exit status.
func handOver(program []string) (int, error) {
	return 0, syscall.Exec(program[0], program, os.Environ())
}

func isPrivate(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o077 == 0
}
