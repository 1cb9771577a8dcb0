package cli

import (
	"bytes"
	"context"
	"io"
	"sync/atomic"
	"time"
)

// patience is how long a write may take once the process has been told to stop.
const patience = 2 * time.Second

// patientWriter waits for a reader that has stalled, such as the end of a full pipe, until ctx ends. It then gives
// the reader up, so that the command can still resume its tasks and free its lock.
type patientWriter struct {
	ctx     context.Context
	out     io.Writer
	stalled atomic.Bool
}

func (w *patientWriter) Write(p []byte) (int, error) {
	if w.stalled.Load() {
		return 0, context.Cause(w.ctx)
	}
	p = bytes.Clone(p) // the write may outlive this call
	done := make(chan error, 1)
	go func() {
		_, err := w.out.Write(p)
		done <- err
	}()
	if err := w.await(done); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w *patientWriter) await(done <-chan error) error {
	select {
	case err := <-done:
		return err
	case <-w.ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		w.stalled.Store(true)
		return context.Cause(w.ctx)
	}
}
