package host

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
)

// pipe takes a plugin's standard output and standard error together, which keeps their order. Unlike a plain copy it
// can be drained, so that what a call printed is known to have arrived when the call ends. A plugin that has the
// terminal has a nil pipe.
type pipe struct {
	read, write *os.File
	raw         syscall.RawConn

	mu     sync.Mutex
	to     io.Writer
	buffer [64 << 10]byte
}

func newPipe(to io.Writer) (p *pipe, err error) {
	p = &pipe{to: to}
	p.read, p.write, err = os.Pipe()
	if err != nil {
		return nil, err
	}
	p.raw, err = p.read.SyscallConn()
	go p.follow()
	return p, err
}

func (p *pipe) follow() {
	for ended := false; !ended; {
		err := p.raw.Read(func(fd uintptr) bool {
			n, err := p.pass(fd)
			ended = n == 0
			return !errors.Is(err, syscall.EAGAIN)
		})
		ended = ended || err != nil
	}
}

// pass reads once, without waiting.
func (p *pipe) pass(fd uintptr) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n, err := syscall.Read(int(fd), p.buffer[:])
	if n > 0 {
		_, _ = p.to.Write(p.buffer[:n])
	}
	return n, err
}

// drain passes on all that has been written so far.
func (p *pipe) drain() {
	if p == nil {
		return
	}
	const mostReads = 16 // more than a pipe holds, so a writer that never stops cannot hold this up
	_ = p.raw.Control(func(fd uintptr) {
		for range mostReads {
			if n, _ := p.pass(fd); n <= 0 {
				return
			}
		}
	})
}

func (p *pipe) close() {
	if p != nil {
		p.drain()
		_, _ = p.write.Close(), p.read.Close()
	}
}
