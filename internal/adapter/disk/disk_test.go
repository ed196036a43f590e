//go:build unix

package disk_test

import (
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/testkit"
)

func TestAFailedWriteLeavesWhatWasThere(t *testing.T) {
	folder := testkit.NewFolder(t)
	folder.Write("old", "all of it")
	t.Setenv("TMPDIR", folder.Path) // so that no temporary file escapes the count

	// A limit on the size of files stands in for a full disk.
	var limit syscall.Rlimit
	testkit.Must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	signal.Ignore(syscall.SIGXFSZ)
	testkit.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	failures := map[string]error{}
	for _, name := range []string{"old", "new"} {
		failures[name] = disk.Write(filepath.Join(folder.Path, name), make([]byte, 2<<20), 0o666)
	}
	testkit.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))

	for name, err := range failures {
		if want := "cannot write " + filepath.Join(folder.Path, name) + ": file too large"; err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	testkit.Equal(t, folder.Read("old"), "all of it")
	entries, err := os.ReadDir(folder.Path)
	testkit.Must(t, err)
	testkit.Equal(t, len(entries), 1)
}

func TestAReaderKeepsTheWholeOldFile(t *testing.T) {
	folder := testkit.NewFolder(t)
	folder.Write("file", "old")
	path := filepath.Join(folder.Path, "file")
	reader, err := os.Open(path)
	testkit.Must(t, err)
	defer reader.Close()
	testkit.Must(t, disk.Write(path, []byte("new"), 0o666))
	read, err := io.ReadAll(reader)
	testkit.Must(t, err)
	testkit.Equal(t, []string{string(read), folder.Read("file")}, []string{"old", "new"})
}

func TestPermissionsAreKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for _, perm := range []fs.FileMode{0o600, 0o666} {
		testkit.Must(t, disk.Write(path, nil, perm))
		info, err := os.Stat(path)
		testkit.Must(t, err)
		testkit.Equal(t, info.Mode(), fs.FileMode(0o600))
	}
}

func TestALinkIsWrittenThrough(t *testing.T) {
	folder := testkit.NewFolder(t)
	link := filepath.Join(folder.Path, "links", "link")
	testkit.Must(t, os.Mkdir(filepath.Dir(link), 0o777))
	testkit.Must(t, os.Symlink("../file", link))
	for _, text := range []string{"while there is no file", "and once there is"} {
		testkit.Must(t, disk.Write(link, []byte(text), 0o666))
		testkit.Equal(t, folder.Read("file"), text)
	}
}

func TestAPipeStaysAPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	testkit.Must(t, syscall.Mkfifo(path, 0o600))
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	testkit.Must(t, err)
	defer reader.Close()
	testkit.Must(t, disk.Write(path, []byte("through"), 0o666))
	read, err := io.ReadAll(reader)
	testkit.Must(t, err)
	testkit.Equal(t, string(read), "through")
}

func TestAnErrorNamesTheFileAndTheCause(t *testing.T) {
	folder := testkit.NewFolder(t)
	testkit.Must(t, os.Symlink("loop", filepath.Join(folder.Path, "loop")))
	causes := map[string]string{"absent/file": "no such file or directory", "loop": "too many levels of symbolic links", ".": "is a directory"}
	if os.Getuid() != 0 {
		testkit.Must(t, os.WriteFile(filepath.Join(folder.Path, "read-only"), nil, 0o444))
		causes["read-only"] = "permission denied"
	}
	for name, cause := range causes {
		path := filepath.Join(folder.Path, name)
		if err := disk.Write(path, nil, 0o666); err == nil || !strings.HasSuffix(err.Error(), path+": "+cause) {
			t.Errorf("%s: got %v, want %s", name, err, cause)
		}
	}
}
