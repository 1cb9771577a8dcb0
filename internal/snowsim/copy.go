//go:build cgo

package snowsim

import (
	"context"
	"errors"
	"fmt"

	"histmig/internal/snowsim/clock"
	"histmig/internal/snowsim/engine"
	"histmig/internal/snowsim/protocol"
)

// Copy starts an account of its own with all that this one holds, and with its time. This one must be Light, and at
// rest. The copy has no sessions, requests or faults. It keeps its stages' files in that folder, or given "" in its
// own.
func (s *Sim) Copy(ctx context.Context, stages string) (*Sim, error) {
	listener, err := protocol.Listen("127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	c := &Sim{options: s.options, address: listener.Addr().String(), password: s.password, clock: clock.At(s.Now())}
	c.access = s.access.Copy(c.clock.Now)
	c.account, err = s.account.Copy(ctx, engine.Options{Clock: c.clock, Access: c.access, Stages: stages})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot copy the account: %w", err), listener.Close())
	}
	c.serve(listener)
	return c, nil
}

// StopClock makes the account's time stand still but for Advance, so that copies start alike whenever they are made.
func (s *Sim) StopClock() { s.clock.Stop() }
