package host

import (
	"os"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// groups has the process groups of all running plugins, each with whether a guard leads it. It is locked while they
// are suspended, and while one is started.
var groups = struct {
	sync.Mutex
	guarded map[int]bool
}{guarded: map[int]bool{}}

// passOnSuspend has Ctrl-Z stop the plugins too. The terminal does not signal them, as they have groups of their own.
var passOnSuspend = sync.OnceFunc(func() {
	// No shell would continue the group of a session's leader, so the kernel does not stop it either.
	if session, _ := unix.Getsid(0); session == syscall.Getpgrp() || signal.Ignored(syscall.SIGTSTP) {
		return
	}
	stops := make(chan os.Signal, 1)
	signal.Notify(stops, syscall.SIGTSTP)
	go func() {
		for range stops {
			suspend()
		}
	}()
})

// suspend stops the plugins and this process, and returns when that has been continued.
func suspend() {
	groups.Lock()
	defer groups.Unlock()
	for group, guarded := range groups.guarded {
		_ = syscall.Kill(-group, syscall.SIGSTOP)
		if guarded {
			_ = syscall.Kill(group, syscall.SIGCONT) // it must notice if the host is killed meanwhile
		}
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	<-continued
	for group := range groups.guarded {
		_ = syscall.Kill(-group, syscall.SIGCONT)
	}
}

func forgetGroup(group int) {
	groups.Lock()
	defer groups.Unlock()
	delete(groups.guarded, group)
}
