package voice

import (
	"os"
	"regexp"
	"time"
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// A recordFile is created at its first write. A failure is logged, and the call goes on.
type recordFile struct {
	directory string
	call      *conversation
	file      *os.File
}

func (r *recordFile) Write(data []byte) (n int, err error) {
	if r.file == nil {
		name := unsafeInName.ReplaceAllString(r.call.agent.ID+"-"+r.call.id, "_")
		r.file, err = os.CreateTemp(r.directory, time.Now().UTC().Format("20060102T150405Z-")+name[:min(len(name), 150)]+"-*.record.jsonl")
	}
	if err == nil {
		n, err = r.file.Write(data)
	}
	if err != nil {
		r.call.log.Error("the call is not recorded from here on", "error", err)
	}
	return n, err
}

func (r *recordFile) close() {
	if r.file == nil {
		return
	}
	if err := r.file.Close(); err != nil {
		r.call.log.Error("the call's record may be incomplete", "error", err)
	}
}
