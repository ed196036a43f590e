package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/testkit/storetest"
)

const secret = "a test key that is long enough to be taken"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func is(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
}

func open(t *testing.T, address string) *Store {
	s, err := Open(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	must(t, s.Unlock(t.Context(), secret))
	return s
}

// started returns a store whose jobs arrive on a channel.
func started(t *testing.T, address string) (*Store, chan Job) {
	s, jobs := open(t, address), make(chan Job, 100)
	must(t, s.Start(t.Context(), Workers{Max: 4, Log: discard, Work: func(_ context.Context, job Job, _ int) error {
		jobs <- job
		return nil
	}}))
	return s, jobs
}

func each(t *testing.T, test func(t *testing.T, address string)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, address string) {
		t.Parallel()
		test(t, address)
	})
}

// change returns a version of a thread with one event and one receipt.
func change(id string, version int64) Change {
	at, data := time.UnixMilli(1e12).UTC(), fmt.Append(nil, "data ", version)
	return Change{
		Thread:   &Thread{ID: id, Tenant: "acme", User: "ada", Created: at, Updated: at, Status: "S", Version: version, Sequence: version, State: data, Session: data},
		Events:   []Event{{version, fmt.Sprint("run", version%2), "kind", data}},
		Receipts: []Receipt{{"name", data}},
	}
}

func TestThreadsAreSavedReadAndDeleted(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		s, ctx := open(t, address), t.Context()
		for version := range int64(5) {
			must(t, s.Save(ctx, change("a", version+1)))
		}
		loaded, err := s.Load(ctx, "a")
		must(t, err)
		same(t, loaded, change("a", 5).Thread)
		events, err := s.Events(ctx, "a", Selection{After: 1, Through: 5, Run: "run1", Kind: "kind", Limit: 9, Backward: true})
		must(t, err)
		same(t, events, append(change("a", 5).Events, change("a", 3).Events...))
		receipt, err := s.Receipt(ctx, "a", "name")
		must(t, err)
		same(t, string(receipt), "data 1")

		is(t, s.Delete(ctx, "acme", "bob", "a"), ErrNotFound)
		must(t, s.Delete(ctx, "acme", "ada", "a"))
		is(t, s.Save(ctx, change("a", 6)), ErrConflict)
		var rows int
		must(t, s.get(ctx, `SELECT (SELECT count(*) FROM threads) + (SELECT count(*) FROM events) + (SELECT count(*) FROM receipts)`, nil, &rows))
		same(t, rows, 0)
	})
}

func TestOfRivalSavesOneWinsAndOnlyItsJobRuns(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		s, jobs := started(t, address)
		for version := range int64(5) {
			var winners atomic.Int64
			var rivals sync.WaitGroup
			for rival := range 8 {
				rivals.Go(func() {
					next := change("a", version+1)
					next.Jobs = []Job{{Thread: "a", ID: rival + 1}}
					if err := s.Save(t.Context(), next); err == nil {
						winners.Add(int64(100 + rival + 1))
					} else if !errors.Is(err, ErrConflict) {
						t.Error(err)
					}
				})
			}
			rivals.Wait()
			same(t, int64(100+(<-jobs).ID), winners.Load())
		}
	})
}

func TestAFailedSaveStoresNothing(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		s := open(t, address)
		broken := change("a", 1)
		broken.Events = append(broken.Events, broken.Events...)
		if err := s.Save(t.Context(), broken); err == nil {
			t.Fatal("an event was stored twice")
		}
		_, err := s.Load(t.Context(), "a")
		is(t, err, ErrNotFound)
	})
}

func TestListPagesThroughThreadsOfOneInstant(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		s := open(t, address)
		for _, id := range []string{"b", "a", "c"} {
			must(t, s.Save(t.Context(), change(id, 1)))
		}
		var ids string
		for after := (*Thread)(nil); ; {
			page, err := s.List(t.Context(), "acme", "ada", after, 1)
			must(t, err)
			if len(page) == 0 {
				break
			}
			ids, after = ids+page[0].ID, &page[0]
		}
		same(t, ids, "cba")
	})
}

func TestAJobForLaterIsNotEarly(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		s, jobs := started(t, address)
		next := change("a", 1)
		next.Jobs = []Job{{Task: "far", At: time.Now().Add(time.Hour)}, {Task: "near", At: time.Now().Add(400 * time.Millisecond)}}
		must(t, s.Save(t.Context(), next))
		if job := <-jobs; job.Task != "near" || time.Now().Before(job.At) {
			t.Errorf("%+v ran at %v", job, time.Now())
		}
	})
}

func TestOnlyTheJobsOfDeadProcessesAreReleased(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		first, jobs := started(t, address)
		next := change("a", 1)
		next.Jobs = []Job{{Task: "orphan"}, {Task: "alive"}}
		must(t, first.Save(t.Context(), next))
		<-jobs
		<-jobs
		first.Drain(t.Context())
		query := `UPDATE river_job SET state = 'running', finalized_at = NULL WHERE args->>'task' = 'orphan'`
		if first.postgres {
			query = `UPDATE river_job SET state = 'running', finalized_at = NULL, attempted_by = CASE args->>'task' WHEN 'orphan' THEN '{gone}' ELSE attempted_by END`
		}
		_, err := first.writer.Exec(query)
		must(t, err)
		if !first.postgres {
			beside, _ := started(t, address)
			var untouched int
			must(t, beside.get(t.Context(), `SELECT count(*) FROM river_job WHERE state = 'running' AND attempt = 1`, nil, &untouched))
			same(t, untouched, 1)
			must(t, errors.Join(first.Close(), beside.Close()))
		}

		second, jobs := started(t, address)
		same(t, (<-jobs).Task, "orphan")
		second.Drain(t.Context())
		same(t, len(jobs), 0)
	})
}

func TestAWatchSeesAnotherProcess(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		here, _ := started(t, address)
		there, ctx := open(t, address), t.Context()
		must(t, there.Save(ctx, change("a", 1)))
		watch := here.Watch("a")
		defer watch.Close()
		must(t, there.Save(ctx, change("a", 2)))
		seen, err := watch.After(ctx, change("a", 1).Thread)
		must(t, err)
		same(t, seen, change("a", 2).Thread)
		must(t, there.Delete(ctx, "acme", "ada", "a"))
		_, err = watch.After(ctx, seen)
		is(t, err, ErrNotFound)
	})
}

func TestAValueOpensOnlyInItsOwnThread(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		s := open(t, address)
		must(t, errors.Join(s.Save(t.Context(), change("a", 1)), s.Save(t.Context(), change("b", 1))))
		_, err := s.writer.Exec(`UPDATE threads SET session = (SELECT session FROM threads WHERE id = 'a')`)
		must(t, err)
		if _, err := s.Load(t.Context(), "b"); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v", err)
		}
		is(t, s.Unlock(t.Context(), "another", "", "yet another"), ErrWrongKey)
	})
}

func TestKeys(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		s, ctx := open(t, address), t.Context()
		key := Key{Tenant: "acme", VoiceOnly: true}
		secret, err := s.CreateKey(ctx, &key)
		must(t, err)
		checked, err := s.Check(ctx, secret)
		must(t, err)
		same(t, checked, auth.Key{ID: key.ID, Tenant: "acme", VoiceOnly: true})
		keys, err := s.Keys(ctx)
		must(t, err)
		same(t, keys, []Key{key})

		must(t, s.RevokeKey(ctx, key.ID))
		_, err = s.Check(ctx, secret)
		is(t, err, auth.ErrUnknown)
		first, err := s.CreateFirstKey(ctx)
		must(t, err)
		same(t, first, "")
	})
}

func TestReplicasMayStartTogether(t *testing.T) {
	t.Parallel()
	address := storetest.New(t, "postgres")
	var firstKeys atomic.Int64
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() {
			if secret, err := open(t, address).CreateFirstKey(t.Context()); err != nil {
				t.Error(err)
			} else if secret != "" {
				firstKeys.Add(1)
			}
		})
	}
	replicas.Wait()
	same(t, firstKeys.Load(), int64(1))
}

func TestANewerSchemaIsRefused(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		_, err := open(t, address).writer.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)
		must(t, err)
		if _, err := Open(t.Context(), address); err == nil || !strings.Contains(err.Error(), "schema 999, from a newer callflow") {
			t.Errorf("got %v", err)
		}
	})
}

func TestTheFileIsPrivateWhateverItsName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my threads? 100% #1.db")
	must(t, open(t, path).Save(t.Context(), change("a", 1)))
	files, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	for _, file := range files {
		info, err := file.Info()
		must(t, err)
		if info.Mode().Perm() != 0o600 || !strings.HasPrefix(file.Name(), filepath.Base(path)) {
			t.Errorf("%s has the mode %v", file.Name(), info.Mode())
		}
	}
}

func TestAPageOfEventsEndsAtItsSize(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		s := open(t, address)
		for version := range int64(5) {
			must(t, s.Save(t.Context(), change("a", version+1)))
		}
		events, err := s.Events(t.Context(), "a", Selection{Through: 5, Limit: 100, Bytes: len("data 1") + 1})
		must(t, err)
		same(t, len(events), 2)
	})
}
