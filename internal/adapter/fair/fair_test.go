package fair_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/callflow/callflow/internal/adapter/fair"
	"github.com/callflow/callflow/internal/testkit"
)

func TestABusyTenantLeavesRoomAndGivesWayAsItsWorkEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		places := fair.NewPlaces(90)
		ask := func(ctx context.Context, count int) (holding *atomic.Int64, finish chan struct{}) {
			holding, finish = new(atomic.Int64), make(chan struct{})
			for range count {
				go func() {
					leave, err := places.Take(ctx)
					if err != nil {
						return
					}
					holding.Add(1)
					select {
					case <-finish:
					case <-ctx.Done():
					}
					holding.Add(-1)
					leave()
				}()
			}
			synctest.Wait()
			return holding, finish
		}
		busy, finish := ask(fair.WithTenant(t.Context(), "busy"), 500)
		other, _ := ask(fair.WithTenant(t.Context(), "other"), 500)
		testkit.Equal(t, []int64{busy.Load(), other.Load()}, []int64{80, 9})
		for range 100 {
			finish <- struct{}{}
			synctest.Wait()
		}
		testkit.Equal(t, []int64{busy.Load(), other.Load()}, []int64{42, 43})
	})
}
