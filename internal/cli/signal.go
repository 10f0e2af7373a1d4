package cli

import (
	"os"
	"os/signal"
	"syscall"

	"gossipdex/internal/files"
)

// cleanUpOnSignal removes unfinished outputs, and then lets the signal take its course.
func cleanUpOnSignal() {
	caught := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	// A closed pipe then comes as an error, so that standard output's can be told from the others.
	signal.Ignore(syscall.SIGPIPE)
	go func() {
		s := <-caught
		files.DiscardAll()
		signal.Reset(s)
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) != nil {
			_ = self.Kill() // nothing more can be tried
		}
	}()
}
