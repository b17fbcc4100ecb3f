// Package testkit holds what the tests of several packages share.
package testkit

import (
	"testing"
	"time"
)

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Measure runs a function as a named part of a benchmark.
func Measure(b *testing.B, name string, work func()) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			work()
		}
	})
}

// Eventually waits for something that another process does.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
