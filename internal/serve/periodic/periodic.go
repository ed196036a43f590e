// Package periodic runs a server's chores.
package periodic

import (
	"context"
	"time"
)

// Run does a chore after each interval, until ctx ends.
func Run(ctx context.Context, interval time.Duration, chore func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			chore()
		}
	}
}

// Try is Run for a chore that can fail. It reports only the first failure of an outage.
func Try(ctx context.Context, interval time.Duration, chore func() error, report func(error)) {
	failing := false
	Run(ctx, interval, func() {
		err := chore()
		if err != nil && !failing && ctx.Err() == nil {
			report(err)
		}
		failing = err != nil
	})
}
