package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
)

// handOver runs the program to its end, as Windows cannot replace a process.
func handOver(program []string) (int, error) {
	// The console interrupts the program too, which may have to clean up.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	command := exec.Command(program[0], program[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := command.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// isPrivate always holds, as the cache and the temporary files lie in the user's profile.
func isPrivate(fs.FileInfo) bool { return true }
